import json
import os

import pytest

from spamnb.cli.overwriting import refuse_to_overwrite
from spamnb.errors import UsageError
from spamnb.sources import Sources
from tests.samples import mail, maildir


def refused(path, **sources):
    try:
        refuse_to_overwrite(Sources(**sources), scores=str(path))
    except UsageError as error:
        assert f"--scores would write over {path}" in str(error)
        return True
    return False


@pytest.mark.parametrize("suffix", ["", ".ledger", ".ledger-journal", ".lock"])
def test_any_model_is_kept(suffix, sample_model):
    assert refused(f"{sample_model}{suffix}")


def test_by_whatever_name_and_in_whatever_layout(own_model, tmp_path):
    os.link(f"{own_model}.ledger", tmp_path / "hard")
    (tmp_path / "soft").symlink_to(own_model)
    (tmp_path / "sorted").write_text(json.dumps(json.loads(own_model.read_bytes()), sort_keys=True))
    own_model.write_text("damaged")
    assert all(refused(tmp_path / name) for name in ("hard", "soft", "sorted"))


def test_an_input_is_kept_however_it_is_reached(tmp_path):
    [message] = maildir(tmp_path / "inbox", [mail("hello")])
    (tmp_path / "index").write_text(f"ham {message}\n")
    os.link(message, tmp_path / "alias")
    for path in (message, tmp_path / "alias"):
        assert not refused(path)
        assert refused(path, ham=(str(message),))
        assert refused(path, sheet=str(message))
        assert refused(path, spam=(str(tmp_path / "inbox"),))
        assert refused(path, labelled=(str(tmp_path / "index"),))


def test_two_outputs_need_two_files():
    with pytest.raises(UsageError, match="the file of --scores"):
        refuse_to_overwrite(Sources(), scores="out", report="./out")
    refuse_to_overwrite(Sources(), scores="/dev/null", report="/dev/null")


def test_earlier_scores_may_be_replaced(tmp_path):
    (tmp_path / "scores").write_text('{"source": "a", "verdict": "ham"}\n')
    assert not refused(tmp_path / "scores")


def test_eval_refuses_before_it_reads_anything(spamnb, own_model):
    before = own_model.read_bytes()
    for option in ("--scores", "--report"):
        done = spamnb("eval", "--ham", "missing", option, own_model, status=64)
        assert b"part of a model" in done.stderr
    assert own_model.read_bytes() == before
