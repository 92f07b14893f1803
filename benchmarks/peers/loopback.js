// Preloaded into agent-reviews, whose host is fixed, to send its requests to the sandbox.
const sandbox = process.env.GITHUB_API_URL;
const send = globalThis.fetch;

globalThis.fetch = (url, options) => {
  const local = String(url).replace("https://api.github.com", sandbox);
  if (!local.startsWith(`${sandbox}/`)) throw new Error(`${url} is not in the sandbox`);
  return send(local, options);
};
