"""Every command checks where it will write before it starts to work."""

import pytest

import edgeopt as eo


@pytest.mark.parametrize("command", ["run", "learn", "adapt", "reproduce", "compare tiny.json"])
def test_a_file_is_refused_as_the_folder(cli, command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    eo.save(eo.generate("tiny"), "tiny.json")
    outcome = cli(*command.split(), "--out", "tiny.json")
    assert (outcome.code, outcome.out) == (2, "")
    assert "tiny.json: this is a file" in outcome.err


@pytest.mark.parametrize("command", ["import orlib own.json -o", "learn --data own.json --save-stream"])
def test_an_input_is_never_overwritten(cli, command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = "1 1 9 2 1 3" if "orlib" in command else "x,label\n1,0\n2,1"
    (tmp_path / "own.json").write_text(text)
    outcome = cli(*command.split(), "own.json")
    assert (outcome.code, (tmp_path / "own.json").read_text()) == (2, text)
    assert "this is an input" in outcome.err
