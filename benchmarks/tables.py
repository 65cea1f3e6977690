"""Markdown tables, ready to paste into the docs."""


def print_table(headers, rows):
    for row in (headers, ["---"] * len(headers), *rows):
        print(f"| {' | '.join(map(str, row))} |")
    print(flush=True)
