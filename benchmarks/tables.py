"""Markdown tables, ready to paste into the docs."""


def print_row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_header(*cells):
    print_row(*cells)
    print_row("---", *["--:"] * (len(cells) - 1))


def print_table(headers, rows):
    print_row(*headers)
    print_row(*["---"] * len(headers))
    for row in rows:
        print_row(*row)
    print(flush=True)
