import pytest

from spamnb.mail.html import render


@pytest.mark.parametrize(
    "hidden",
    [
        '<div style="display: NONE !important">meeting</div>',
        '<span style="visibility:hidden">meeting</span>',
        '<span style="font-size:0">meeting</span>',
        '<span style="font-size:1px"><b>meeting</b></span>',
        '<span style="opacity:0">meeting</span>',
        '<span style="color:transparent">meeting</span>',
        '<span style="color:rgb(254, 255, 255)">meeting</span>',
        '<font color="white">meeting</font>',
        '<span style="background:#000"><i style="color:#010101">meeting</i></span>',
        '<div style="max-height:0;overflow:hidden">meeting</div>',
        '<div style="position:absolute;left:-9999px">meeting</div>',
        "<p hidden>meeting</p>",
        '<style>.a, .b { display: none }</style><span class="x b">meeting</span>',
        '<style>div > .b{display:none}</style><span class="b">meeting</span>',
        '<style>#q{font-size:0}</style><span id="q">meeting</span>',
    ],
)
def test_hidden_text_neither_splits_a_word_nor_adds_one(hidden):
    page = render(f"<div>wat{hidden}ches</div>")
    assert page.text.split() == ["watches"]
    assert page.tricks == ["hidden-text"]


@pytest.mark.parametrize(
    "html",
    [
        '<body bgcolor="black" text="white">seen</body>',
        '<table><tr><td background="photo.jpg"><font color="#fff">seen</font></table>',
        '<div style="font-size:0"> <div style="font-size:14px">seen</div> </div>',
        '<a style="color:#fff;background-color:navy">seen</a>',
        '<style>@media (max-width:9px){.a{display:none}}</style><p class="a">seen',
        '<style>td.b{background:#123}</style><table><td class="b" style="color:#fff">seen',
        '<style>.bar a{color:#000}</style><p class="bar" style="color:#fff"><a>seen</a>',
        '<style>.dark p{background:#000}</style><div class="dark"><p style="color:#fff">seen',
        "<title>unseen</title><script>unseen()</script><!-- unseen -->seen",
    ],
)
def test_ordinary_styling_hides_nothing(html):
    page = render(html)
    assert (page.text.split(), page.tricks) == (["seen"], [])


def test_blocks_part_words_and_inline_tags_do_not():
    page = render("<p>one</p>t<b>w</b>o<br>caf&eacute;<table><td>a<td>b</table>wat<!-- x -->ches")
    assert page.text.split() == ["one", "two", "café", "a", "b", "watches"]
    assert page.tricks == ["comment-in-word"]


def test_links_and_markup():
    page = render('<a href="http://a.example/"><b>our</b> shop</a><img src="cid:1" width=1>')
    assert page.links == [("http://a.example/", "our shop"), ("cid:1", "")]
    assert {"a", "a.href", "img.width"} <= set(page.markup)


def test_a_rule_for_an_id_hides_no_element_without_one():
    page = render('<style>#none{display:none}</style><p class="a">watches</p><p id=none>meeting')
    assert page.text.split() == ["watches"]


def test_a_page_of_many_classes_keeps_their_styles_apart():
    rules = "".join(f".c{number}{{display:none}}" for number in range(0, 300, 2))
    spans = "".join(f'<span class="c{number}">{number} </span>' for number in range(300))
    page = render(f"<style>{rules}</style>{spans}{spans}")
    assert page.text.split() == [str(number) for number in range(1, 300, 2)] * 2
