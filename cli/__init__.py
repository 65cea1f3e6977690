"""The command line: arguments in, tables out. One file a command."""
