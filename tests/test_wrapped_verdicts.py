"""A message in another filter's report is judged by its original, and a forger gains nothing."""

from tests.samples import NEW, json_lines, sample

SPAM = (NEW / "english-spam.eml").read_bytes()
HAM = sample("ham")[0]


def wrapped(inner, report=b"The enclosed message was held.", mark=b"; x-spam-type=original"):
    return (
        b"From: a@example.org\nContent-Type: multipart/mixed; boundary=report\n\n"
        b"--report\nContent-Type: text/plain\n\n%s\n"
        b"--report\nContent-Type: message/rfc822%s\n\n%s\n--report--\n" % (report, mark, inner)
    )


def judged(spamnb, raw, *options):
    [verdict] = json_lines(spamnb("classify", "--json", *options, "-", input=raw))
    # These name the message as it came, wrapper and all.
    del verdict["from"], verdict["subject"]
    return verdict


def test_the_original_is_judged(spamnb, own_model):
    assert judged(spamnb, wrapped(SPAM)) == judged(spamnb, SPAM)
    assert judged(spamnb, wrapped(HAM))["verdict"] == "ham"


def test_good_mail_inside_a_forged_report_earns_nothing(spamnb, own_model):
    pitch = SPAM.partition(b"\n\n")[2]
    forged, honest = (wrapped(HAM, pitch, *mark) for mark in ((), (b"",)))
    assert judged(spamnb, forged) == judged(spamnb, honest) != judged(spamnb, HAM)


def test_only_spam_rules_look_inside(spamnb, own_model, tmp_path):
    rules = tmp_path / "rules"
    for label, inner in (("spam", HAM), ("ham", SPAM)):
        forged = " even if forged" * (label == "ham")
        rules.write_text(f'{label} if header X-Mark contains "1"{forged}\n')
        verdict = judged(spamnb, wrapped(b"X-Mark: 1\n" + inner), "--rules", rules)
        assert verdict["verdict"] == "spam"
