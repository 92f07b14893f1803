"""Loads the schema, and checks queries against it with GitHub's error shapes."""

import json
import re
from functools import cache, lru_cache
from pathlib import Path

from graphql import DocumentNode, GraphQLError, GraphQLSchema, build_client_schema, parse, validate

from sandbox.messages import Json

SCHEMA_FILE = Path(__file__).parents[2] / ".tools/schema/schema.json"
NEWER_FIELDS = {
    "Ref": {"rules"},
    "PullRequestReview": {"isMinimized", "minimizedReason"},
}
UNDEFINED_FIELD = re.compile(r"Cannot query field '(\w+)' on type '(\w+)'")


@cache
def load_schema(*, older: bool) -> GraphQLSchema:
    if not SCHEMA_FILE.exists():
        raise FileNotFoundError(f"{SCHEMA_FILE} is missing; `make .tools/schema` fetches it")
    introspection = json.loads(SCHEMA_FILE.read_bytes())
    for type_ in introspection["__schema"]["types"] if older else ():
        absent = {"fullDatabaseId", *NEWER_FIELDS.get(type_["name"], ())}
        if type_["fields"]:
            type_["fields"] = [field for field in type_["fields"] if field["name"] not in absent]
    return build_client_schema(introspection, assume_valid=True)


@lru_cache(maxsize=512)
def parsed(query: str) -> DocumentNode:
    return parse(query)


@lru_cache(maxsize=512)
def validation_errors(query: str, *, older: bool) -> list[Json]:
    try:
        errors = validate(load_schema(older=older), parsed(query))
    except GraphQLError as syntax_error:
        errors = [syntax_error]
    # GitHub lets two fragments give one key different types, and its own client relies on that.
    return [as_github_error(e) for e in errors if "return conflicting types" not in e.message]


def as_github_error(error: GraphQLError) -> Json:
    shaped: Json = dict(error.formatted)
    if match := UNDEFINED_FIELD.match(error.message):
        field, type_ = match.groups()
        shaped["message"] = f"Field '{field}' doesn't exist on type '{type_}'"
        shaped["extensions"] = {"code": "undefinedField", "typeName": type_, "fieldName": field}
    return shaped
