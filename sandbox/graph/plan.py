"""Turns a valid query and its variables into a tree of fields, and prices it as GitHub does."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from graphql import (
    DocumentNode,
    FieldNode,
    FragmentDefinitionNode,
    FragmentSpreadNode,
    GraphQLIncludeDirective,
    GraphQLNamedType,
    GraphQLObjectType,
    GraphQLSchema,
    GraphQLSkipDirective,
    InlineFragmentNode,
    SelectionNode,
    SelectionSetNode,
    TypeNameMetaFieldDef,
    get_argument_values,
    get_directive_values,
    get_named_type,
    is_abstract_type,
)

from sandbox.messages import Json

PAGING = frozenset({"first", "last", "after", "before"})


@dataclass(eq=False)
class Field:
    key: str  # its alias, or else its name
    name: str
    full_name: str  # Type.name
    type: Any
    args: Json
    filters: frozenset[str]  # the arguments given in the query, other than for paging
    is_connection: bool
    nodes: list[FieldNode]
    children: dict[str, list["Field"]] = field(default_factory=dict)  # by concrete type

    @property
    def page_size(self) -> int | None:
        size: int | None = self.args.get("first")
        return self.args.get("last") if size is None else size


class Plan:
    def __init__(self, schema: GraphQLSchema, document: DocumentNode, variables: Any) -> None:
        self.schema = schema
        self.variables = variables
        self.fragments = {
            definition.name.value: definition
            for definition in document.definitions
            if isinstance(definition, FragmentDefinitionNode)
        }

    def fields(self, parent: GraphQLObjectType, selections: list[SelectionSetNode]) -> list[Field]:
        grouped: dict[str, list[FieldNode]] = {}
        for selection_set in selections:
            for node in self._flatten(parent, selection_set):
                grouped.setdefault((node.alias or node.name).value, []).append(node)
        return [self._field(parent, key, nodes) for key, nodes in grouped.items()]

    def children(self, parent: Field, type_: GraphQLObjectType) -> list[Field]:
        if type_.name not in parent.children:
            selections = [node.selection_set for node in parent.nodes if node.selection_set]
            parent.children[type_.name] = self.fields(type_, selections)
        return parent.children[type_.name]

    def connections(
        self, fields: list[Field], above: int = 1, path: tuple[str, ...] = ()
    ) -> Iterator[tuple[Field, int, tuple[str, ...]]]:
        """Each connection, with the product of its ancestors' page sizes, and its path."""
        for each in fields:
            here = (*path, each.key)
            if each.is_connection:
                yield each, above, here
            size = (each.page_size or 1) if each.is_connection else 1
            yield from self.connections(self.possible_children(each), above * size, here)

    def possible_children(self, parent: Field) -> list[Field]:
        """The fields under `parent` for any of its types, each place in the query once."""
        named: Any = get_named_type(parent.type)
        if not parent.nodes[0].selection_set:
            return []
        types = self.schema.get_possible_types(named) if is_abstract_type(named) else [named]
        children = (child for type_ in types for child in self.children(parent, type_))
        return list({id(child.nodes[0]): child for child in children}.values())

    def _field(self, parent: GraphQLObjectType, key: str, nodes: list[FieldNode]) -> Field:
        node = nodes[0]
        name = node.name.value
        definition = TypeNameMetaFieldDef if name == "__typename" else parent.fields[name]
        args = get_argument_values(definition, node, self.variables) if definition.args else {}
        given = {argument.name.value for argument in node.arguments or ()}
        filters = frozenset(each for each in given - PAGING if args.get(each) is not None)
        paged = "first" in definition.args and "after" in definition.args
        full_name = f"{parent.name}.{name}"
        return Field(key, name, full_name, definition.type, args, filters, paged, nodes)

    def _flatten(
        self, parent: GraphQLObjectType, selections: SelectionSetNode
    ) -> Iterator[FieldNode]:
        for node in selections.selections:
            if node.directives and not self._included(node):
                continue
            if isinstance(node, FieldNode):
                yield node
                continue
            assert isinstance(node, FragmentSpreadNode | InlineFragmentNode)
            part = self.fragments[node.name.value] if isinstance(node, FragmentSpreadNode) else node
            condition = part.type_condition
            if not condition or self._is_a(parent, self.schema.type_map[condition.name.value]):
                yield from self._flatten(parent, part.selection_set)

    def _is_a(self, concrete: GraphQLObjectType, wanted: GraphQLNamedType) -> bool:
        if concrete is wanted:
            return True
        return is_abstract_type(wanted) and self.schema.is_sub_type(wanted, concrete)

    def _included(self, node: SelectionNode) -> bool:
        any_node: Any = node
        skip = get_directive_values(GraphQLSkipDirective, any_node, self.variables)
        include = get_directive_values(GraphQLIncludeDirective, any_node, self.variables)
        return not (skip and skip["if"]) and not (include and not include["if"])
