#!/bin/sh
# The five `gh api` calls of a plain harvester, paged so that they too read everything.
set -e
repo="repos/$1" number="$2" sha="$3"

get() { gh api --paginate "$repo/$1?per_page=100" --jq "$2"; }

get "pulls/$number/reviews" '.[] | {author: .user.login, state, body, submitted_at}'
get "pulls/$number/comments" '.[] | {author: .user.login, path, line, body, created_at}'
get "issues/$number/comments" '.[] | {author: .user.login, body, created_at}'
get "commits/$sha/check-runs" '.check_runs[] | {name, status, conclusion, output: .output.summary}'
get "commits/$sha/check-suites" '.check_suites[] | {app: .app.name, status, conclusion}'
