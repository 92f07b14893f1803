"""Who is calling: people, and Apps with their installations."""

import jwt

from sandbox.errors import Refusal
from sandbox.messages import Json
from sandbox.rest import shapes
from sandbox.rest.router import Call, found, route
from sandbox.state.accounts import App
from sandbox.state.clock import stamp

MAX_JWT_SECONDS = 600
ROOT_LINKS = """current_user current_user_authorizations_html current_user_repositories
    authorizations emails emojis events feeds followers following gists issues keys notifications
    organization organization_repositories organization_teams public_gists rate_limit repository
    starred starred_gists user user_organizations user_repositories code_search commit_search
    issue_search label_search repository_search user_search"""


@route("GET /")
def root(call: Call) -> Json:
    return shapes.links(shapes.api(call.world), ROOT_LINKS)


@route("GET /user")
def viewer(call: Call) -> Json:
    if call.token.app:
        raise call.token.refusal()
    return shapes.profile(call.world, call.user)


@route("GET /users/{login}")
def user(call: Call) -> Json:
    account = found(call.world.accounts.get(call.parts["login"].lower()))
    return shapes.profile(call.world, account.login)


@route("GET /rate_limit")
def rate_limit(call: Call) -> Json:
    quotas = [call.world.quota(name, call.user) for name in ("core", "graphql", "search")]
    resources = {
        quota.resource: {
            "limit": quota.limit,
            "used": quota.used,
            "remaining": quota.remaining,
            "reset": int(quota.resets_at.timestamp()),
        }
        for quota in quotas
    }
    return {"resources": resources, "rate": resources["core"]}


def _signed_in_app(call: Call) -> App:
    """The App whose key signed the request's JWT, which must be current on the sandbox's clock."""
    secret = call.request.token or ""
    try:
        issuer = str(jwt.decode(secret, options={"verify_signature": False}).get("iss"))
        app = next((app for app in call.world.apps.values() if str(app.id) == issuer), None)
        if not app or not app.public_key:
            raise Refusal("UNAUTHORIZED", "Integration not found")
        claims = jwt.decode(
            secret,
            app.public_key,
            algorithms=["RS256"],
            options={"require": ["iat", "exp"], "verify_exp": False, "verify_iat": False},
        )
    except jwt.InvalidTokenError:
        raise Refusal("UNAUTHORIZED", "A JSON web token could not be decoded") from None
    # Advancing the clock ages tokens, but cannot age a client's own clock, so either time will do.
    moments = (call.world.clock.now().timestamp(), call.request.received_at)
    if not any(
        claims["iat"] <= now + 1 < claims["exp"] <= now + MAX_JWT_SECONDS + 1 for now in moments
    ):
        raise Refusal("UNAUTHORIZED", "The 'iat' and 'exp' claims must span now, within 10 minutes")
    call.request.user = f"{app.slug}[bot]"
    return app


@route("GET /app")
def app(call: Call) -> Json:
    return shapes.app(call.world, _signed_in_app(call))


@route("GET /app/installations")
def installations(call: Call) -> list[Json]:
    app = _signed_in_app(call)
    page = call.page(list(app.installations.items()))
    return [shapes.installation(call.world, app, name.partition("/")[0], id) for name, id in page]


@route("GET /repos/{repo}/installation")
def installation(call: Call) -> Json:
    app = _signed_in_app(call)
    repo = found(call.world.repos.get(call.parts["repo"].lower()))
    return shapes.installation(call.world, app, repo.owner, found(app.installation(repo.name)))


@route("POST /app/installations/{id}/access_tokens", status=201)
def access_token(call: Call) -> Json:
    app = _signed_in_app(call)
    installation = found(call.id if call.id in app.installations.values() else None)
    asked = call.request.json.get("permissions") or {}
    if any(app.permissions.get(name) not in (level, "write") for name, level in asked.items()):
        raise Refusal("UNPROCESSABLE", "The permissions are not granted to this installation.")
    token = call.world.installation_token(app, installation, asked)
    return {
        "token": token.secret,
        "expires_at": stamp(token.expires_at),
        "permissions": token.permissions,
        "repository_selection": "selected",
    }


@route("GET /installation/repositories")
def installed_repositories(call: Call) -> Json:
    if not call.token.app:
        raise call.token.refusal()
    repos = [repo for repo in call.world.repos.values() if repo.can(call.token, "read")]
    page = [shapes.repository(repo) for repo in call.page(repos)]
    return {"total_count": len(repos), "repositories": page}
