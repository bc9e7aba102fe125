import pytest

from spamnb.sources.mailboxes.roles import names_of, role_of, role_of_file


@pytest.mark.parametrize(
    ("name", "role"),
    [
        ("Bulk", "junk"),
        ("垃圾箱", "junk"),
        ("Нежелательная почта.mbox.zst", "junk"),
        ("İstenmeyen", "junk"),
        ("스팸메일함", "junk"),
        ("INBOX.&AMk-l&AOk-ments supprim&AOk-s", "trash"),
        ("지운 편지함", "trash"),
        ("Gesendete Elemente", "sent"),
        ("임시보관함", "draft"),
        ("Archives.sbd", "archive"),
        ("보관함", "archive"),
        ("Bulk orders", None),
    ],
)
def test_a_folder_is_known_by_its_name(name, role):
    assert role_of_file(name) == role


@pytest.mark.parametrize("role", ["junk", "trash", "sent", "draft", "archive", "chat", "received"])
def test_no_name_has_two_roles(role):
    assert {role_of(name) for name in names_of(role)} == {role}
