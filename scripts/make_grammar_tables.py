"""Write tfsh/lang/syntax/tables.txt, the LALR tables that Lark makes of tfsh/grammar.lark.

Empty lines divide the file into a notice and five parts, whose lines are:

    TYPE PATTERN          a token that has a pattern, in the order in which they are tried
    TEXT TYPE             a reserved word or an operator
    SYMBOL FIRST LAST     the states in which reading a whole program, or a field, begins and ends
    SYMBOL SIZE NODE      a rule
    ACTION SYMBOL..., ... a state: before these symbols, go to state 12, or complete rule r12

Rules and states are counted from 0.
"""

from pathlib import Path

import lark

from tfsh.lang.syntax.grammar import TABLES

GRAMMAR = Path(__file__).parent.parent / "tfsh" / "grammar.lark"
NOTICE = "Written by scripts/make_grammar_tables.py. Edit tfsh/grammar.lark, and run it again."
STARTS = ["program", "field"]


def build_parser(**options):
    text = GRAMMAR.read_text(encoding="utf-8")
    return lark.Lark(text, parser="lalr", lexer="basic", start=STARTS, keep_all_tokens=True, **options)


def tables(parser):
    table = parser.parse_interactive("", start=STARTS[0]).parser_state.parse_conf.parse_table
    rules = {rule: f"r{number}" for number, rule in enumerate(parser.rules)}
    # Lark numbers the states differently in each process. Here they are numbered as they are reached.
    reached, states = [table.start_states[start] for start in STARTS], []
    for state in reached:
        groups = {}
        for symbol, (_, target) in sorted(table.states[state].items()):
            if target not in rules and target not in reached:
                reached.append(target)
            groups.setdefault(rules.get(target) or reached.index(target), []).append(symbol)
        states.append(",".join(f"{action} {' '.join(symbols)}" for action, symbols in groups.items()))
    terminals = sorted(parser.terminals, key=lambda each: -each.priority)
    parts = [
        [NOTICE],
        [f"{each.name} {each.pattern.value}" for each in terminals if each.pattern.type == "re"],
        [f"{each.pattern.value} {each.name}" for each in terminals if each.pattern.type == "str"],
        [f"{start} {first} {reached.index(table.end_states[start])}" for first, start in enumerate(STARTS)],
        [f"{rule.origin.name} {len(rule.expansion)} {node_of(rule)}" for rule in rules],
        states,
    ]
    # Lark has put the characters themselves in place of a pattern's \n and \u200b.
    lines = (["".join(map(escaped, line)) for line in part] for part in parts)
    return "\n\n".join("\n".join(part) for part in lines) + "\n"


def node_of(rule):
    return rule.alias or "?" * rule.options.expand1 + rule.origin.name


def escaped(character):
    return character if character.isprintable() else ascii(character)[1:-1]


if __name__ == "__main__":
    Path(TABLES).write_text(tables(build_parser()), encoding="utf-8")
