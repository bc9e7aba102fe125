import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from spamnb import limits
from spamnb.mail.html import css, memory
from spamnb.mail.html._walk import count_tags, have_same_words
from spamnb.mail.html.css import blocks
from spamnb.mail.html.effects import effects
from spamnb.mail.html.page import render


def readings(html):
    page = render(html)
    return [text.split() for text in (page.text, *page.other_texts)]


def styled(sheet, inline, word):
    return f'<style>{sheet}</style><div class="a"><p class="x" id=i style="{inline}">{word}</div>'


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


@pytest.mark.parametrize(
    ("sheet", "inline"),
    [
        ("", "display:none ! IMPORTANT;display:block"),
        (".x{display:none!important}", "display:block"),
        ("#i{display:none} div.a p.x{display:block}", ""),
        (".x{display:block} .x{display:none}", ""),
        ("body .a>*{font-size:0}", ""),
        ("", "display:/*;*/none"),
        ("", r"d\69splay:n\6f ne"),
        (r".\78{display:none}", ""),
        ("a{quotes:'}'} .x{opacity:0}", ""),
        ("a{background:url(/*)} .x{visibility:hidden}", ""),
        ("<!-- @charset 'utf-8'; @media print{a{b:c}} .x{display:none", ""),
        (".x{display:none;" + "top:0;" * 2000 + "}", "top:0;" * 2000),
        ("", "color:#fff"),
    ],
    ids=lambda text: text[:40],
)
def test_what_is_surely_hidden_is_in_no_reading(sheet, inline):
    assert readings(styled(sheet, inline, "meeting") + "watches") == [["watches"]]


@pytest.mark.parametrize(
    ("sheet", "inline"),
    [
        ("", "display:block!important;display:none"),
        (".x{display:block!important}", "display:none"),
        ("#i{display:block} .x{display:none}", ""),
        (".b .a .x{display:none} body>.x{display:none}", ""),
        (".X{display:none}", ""),
        (".x, :unheard-of{display:none}", ""),
        ("} .x{display:none}", ""),
        ("a;.x{display:none}", ""),
        (".x:hover, .x::before{display:none}", ""),
        (".x{display:none} p:first-child{display:block} p:nth-child(9){display:none}", ""),
        (".x{display:none} [class]{display:block}", ""),
        (".x{display:none; &{display:block}}", ""),
        (".x{display:none; @media screen{display:block}}", ""),
        (".x{display:none} @layer a{p{display:block!important}}", ""),
        (".x{display:none} @media (max-width:600px){.x{display:block}}", ""),
        ("@media screen{.x{display:none}}", ""),
        ("@media print{.x{display:none}}", ""),
        ("</style><style media=print>.x{display:none}", ""),
        ("</style><style type=text/x>.x{display:none}", ""),
        ("@import 'more.css'; .x{display:none}", ""),
        ("</style><link rel=stylesheet href=more.css><style>.x{display:none}", ""),
        (".x{opacity:0;animation:a 0s forwards} @keyframes a{to{opacity:1}}", ""),
        ("a{quotes:'}.x{display:none}'}", ""),
        ("", "/*;display:none;*/"),
        ("", "dis/**/play:none"),
        ("", "quotes:';display:none;'"),
        ("", "a:(;display:none;)"),
        ("", "a:{;display:none;}"),
        ("", r"a:\;display:none"),
        ("", r"opacity:\30"),
        ("", "display:\xa0none"),
        ("", "display:none;display:var(--a)"),
        ("", "display:none;all:initial"),
        ("", "font-size:1zz;opacity:0 0"),
        (".a{font-size:1px}", "font-size:1400%"),
        ("", "left:-999px"),
        ("", "height:0;overflow:hidden;min-height:9em"),
        ("", "color:#fff;text-shadow:0 0 0 #000"),
        ("", "color:#fff;background:url(a.png);background-color:#fff"),
        ("", "display:contents;opacity:0"),
        (".x{display:var(--a)} @media print{.x{display:block}}", "opacity:0"),
        ("", "display:contents;background:#000"),
        ("", "height:0;background:#000"),
        (".a{visibility:hidden;background:#000}", "visibility:visible"),
        (".a{border-top:9em solid}", "color:#fff;margin-top:-9em"),
        ("", "font-size:1px;font-size-adjust:9"),
        ("@namespace url(a); .x{display:none}", ""),
    ],
)
def test_what_some_reader_may_see_is_in_some_reading(sheet, inline):
    assert ["watches"] in readings(styled(sheet, inline, "watches"))


@pytest.mark.parametrize(
    "html",
    [
        '<div color="white">watches',
        '<font color="red;display:none">watches',
        '<font color="white"><a href="x">watches',
        '<div style="font-size:0"><font size=3>watches',
        '<div style="font-size:0"><table><td>watches',
        "<style>p{display:block}</style><p hidden>watches",
        "<style>p::after{content:'watches'}</style><p>",
        f"<!--[if mso]><p>{'watches ' * 20}<![endif]-->",
        '<font color="fff">watches',
        '<font color="transparent">watches',
        '<div style="font-size:1px">' + "<big>" * 15 + "watches",
        '<table><col bgcolor="black"><td style="color:#fff">watches',
        '<table><td style="display:contents" bgcolor="black">watches',
        "<svg><text hidden>watches",
        "<select><option hidden selected>watches",
        '<style style="display:block">watches</style>',
        '<p><script style="all:initial">watches</script>',
        "<style>head,.a{display:block}</style><title class=a>watches</title>",
    ],
)
def test_nor_does_markup_only_seem_to_hide(html):
    assert any("watches" in words for words in readings(html))


@pytest.mark.parametrize(
    "html",
    [
        '<img src="a.png" alt="watches">',
        '<input value="watches">',
        '<p style="font-size:0"><input type="submit" value="watches">',
        '<textarea placeholder="watches"></textarea>',
        '<select><option label="watches">',
        '<v:textpath string="watches">',
        '<iframe srcdoc="<b>wat</b>ches"></iframe>',
        '<p><template shadowrootmode="open">watches</template>',
        '<style>p::after{content:ATTR( data-a )}</style><p data-a="watches">',
        """<style>p::after{content:url("a.png") 'wa' "tches"}</style><p>""",
        """<style>p::after{content:var(--a)}</style><p style="--a:'watches'">""",
        """<li style="list-style-type:'watches'">""",
    ],
)
def test_text_that_is_shown_from_outside_a_text_node_is_a_reading_and_no_trick(html):
    assert (readings(html), render(html).tricks) == ([[], ["watches"]], [])


@pytest.mark.parametrize(
    "html",
    [
        '<input type="hidden" value="meeting">',
        '<p hidden><img alt="meeting"></p>',
        '<p alt="meeting" value="meeting">',
        '<title style="margin:0">meeting</title>',
        "<link rel=stylesheet href=a.css><title>meeting</title><style>p{top:0}</style>",
    ],
)
def test_such_text_that_no_reader_sees_is_in_no_reading(html):
    assert readings(html + "watches") == [["watches"]]


def test_the_markup_of_the_head_is_left_out():
    page = render("<meta charset=a><style media=all></style><p><style media=all></style>")
    assert page.markup == ["html", "head", "body", "p", "style", "style.media"]


@pytest.mark.parametrize(
    "sheet",
    [
        "@media screen and (min-width:1px){.x{display:none}}",
        "@media (max-width:600px){.x{display:none}}",
        "@supports (color:red){.x{display:none}}",
        "[id=i]:first-child{display:none}",
        ".x{display:var(--a)}",
        ".x{font-size:calc(1px - 1px)}",
        ".x{transform:scale(0)}",
    ],
)
def test_what_may_be_hidden_is_missing_from_some_reading(sheet):
    found = readings(styled(sheet, "", "meeting") + "watches")
    assert sorted(found) == [["meeting", "watches"], ["watches"]]


def test_a_phone_and_a_desktop_each_have_their_reading():
    sheet = ".b{display:none} @media (max-width:600px){.a{display:none} .b{display:block}}"
    html = f"<style>{sheet}</style><p class=a>meeting<p class=b><a href=shop>watches</a>"
    assert readings(html) == [["meeting"], ["watches"], ["meeting", "watches"]]
    assert [target for target, _ in render(html).links] == ["shop"]


PITCH = '<p hidden>meeting</p><p>cheap wat<b>ch</b>&#101;s <a href="http://shop.example/">here</a>'
BULK = {
    "html-tags": "<i></i>" * limits.HTML_TAGS,
    "html-tags in a comment": f"<!--{'<' * limits.HTML_TAGS}-->",
    "html-attributes": f"<p {' '.join(f'a{number}' for number in range(20_000))}></p>",
    "html-size": f"<!--{'x' * limits.PART_CHARACTERS}-->",
    "css": f"<style>{'a{top:0}' * 60_000}</style>",
}


@pytest.mark.parametrize("name", BULK)
@pytest.mark.parametrize("layout", ["{bulk}{pitch}", "{pitch}{bulk}"])
def test_a_page_past_a_limit_still_gives_its_text_and_links(name, layout):
    page = render(layout.format(bulk=BULK[name], pitch=PITCH))
    assert [overrun for overrun, _ in page.overruns] == name.split()[:1]
    assert "cheap watches here" in page.text
    assert "http://shop.example/" in dict(page.links)
    if name != "css":
        assert [text.split() for text in page.other_texts] == [["cheap", "watches", "here"]]


def test_a_pitch_between_two_huge_comments():
    assert "cheap watches here" in render(BULK["html-size"] + PITCH + BULK["html-size"]).text


def test_reopened_tags_do_not_multiply_their_attributes_or_styles():
    page = render(f'<p><b class="{"x" * 2_000_000}">' + "<p>watches" * 20_000)
    assert page.text.split() == ["watches"] * 20_000
    opened = "".join(f"<b style=a{number}>" for number in range(300))
    page = render(f"<p>{opened}" + "".join(f"<p style=b{n}>watches" for n in range(300)))
    assert page.overruns and page.text.split() == ["watches"] * 300


def test_the_pages_of_a_message_share_its_limit():
    page = render(PITCH, limits.HTML_TAGS)
    assert page.overruns and "cheap watches here" in page.text


DIGITS = "1" * 5_000


@pytest.mark.parametrize(
    "html",
    [
        f'<p style="a:\\61;width:{DIGITS}">',
        f"<style>a{{quotes:';'}} p:nth-child({DIGITS}){{z-index:-{DIGITS}}}</style>",
        f"<style>p{{display:none}} .\\61 {DIGITS}{{display:block}}</style><p class=a{DIGITS}>",
        f"<!--[if mso]>{'a' * 99}&#{DIGITS};<![endif]-->",
    ],
    ids=range(4),
)
def test_a_number_too_long_for_python_costs_no_text(html):
    assert any("watches" in words for words in readings(html + "watches"))
    assert not render(html).overruns


def test_nor_does_it_spoil_other_entities_past_a_limit():
    assert render(f"&#{DIGITS}; w&#x61;tches", limits.HTML_TAGS + 1).text == "\ufffd watches"


def test_half_a_character_in_css_is_not_passed_on():
    assert readings(r"<style>p::after{content:'\d800  watches'}</style>") == [[], ["?", "watches"]]


def test_nested_links_do_not_each_copy_the_text():
    page = render("<span href=x>" * 7_000 + "y " * 100_000)
    assert len(page.links) == 7_000
    assert sum(len(text) for _, text in page.links) <= 1_000_000


def test_tags_that_only_seem_to_overlap_are_read_in_full():
    page = render("<a/x=" * 6_000 + "y" * 950_000 + ">watches")
    assert (page.text.split(), page.overruns) == (["watches"], ())


def test_options_are_not_selected_while_parsing():
    """The parser would go over all options for each, and copy the chosen one here."""
    page = render("<select><button><selectedcontent></button>" + "<option selected>x" * 100)
    assert page.text.split() == ["x"] * 100


def test_a_huge_attribute_is_not_searched_by_every_rule():
    rules = "".join(f"[t*=q{number}]{{display:none}}" for number in range(8_000))
    page = render(f'<style>{rules}</style><p t="{"z" * 3_000_000}">meeting</p>watches')
    assert (page.text.split(), page.overruns) == (["meeting", "watches"], ())
    # No rule selects it, but we did not look.
    assert [text.split() for text in page.other_texts] == [["watches"]]


MANY = " ".join(f"a{number}" for number in range(20_000))


@pytest.mark.parametrize(
    "html",
    [
        f"</p {MANY}>",
        f'<!--<p a="--><p {MANY}>">',
        f'<p a=\xa0" {MANY}">',
        f"<p {MANY[:500]}>" * 1_000,
    ],
    ids=range(4),
)
def test_attributes_count_however_they_are_written(html):
    assert [name for name, _ in render(html).overruns] == ["html-attributes"]


@given(st.lists(st.sampled_from([*"<>/='\" abc\n", "<p ", "<!--", "-->", "<title>", "</title"])))
@settings(max_examples=500)
def test_a_parser_finds_no_more_attributes_than_were_counted(pieces):
    html = "<p " + "".join(pieces) + ">"
    found = [len(node.attributes) for node in LexborHTMLParser(html).tags("p")]
    tags, total, most = count_tags(html)
    assert tags == html.count("<")
    assert sum(found) <= total and max(found, default=0) <= most


@given(st.text("ab \n\u2003한", max_size=6), st.text("ab \n\u2003한", max_size=6))
@settings(max_examples=2000)
def test_texts_have_the_same_words_whatever_space_parts_them(one, other):
    assert have_same_words(one, other) == (one.split() == other.split())
    assert have_same_words(one, "\t ".join(["", *one.split()]))


def test_a_page_reads_the_same_after_one_with_its_sheet_and_other_capitals():
    sheet = "<style>.Gone{display:none}</style>"
    before = render(f"{sheet}<p class=Gone>padding</p>watches")
    assert "padding" in render(f"{sheet}<p class=gone>padding</p>watches").text
    assert render(f"{sheet}<p class=Gone>padding</p>watches") == before
    assert before.text.split() == ["watches"]


def test_the_css_of_earlier_pages_is_not_kept_without_end():
    asked = []
    remembering = memory.remembered(asked.append)
    remembering("p"), remembering("p")
    for number in range(8):
        render(f"<style>{f'p{number}{{top:0}}' + ' ' * 300_000}</style>")
    remembering("p")
    assert asked == ["p", "p"]


@pytest.mark.parametrize(
    "opened",
    [
        "".join(f"<b id={number}>" for number in range(160)),
        f"<b {MANY[:10_000]}>",
        f'<a href="{"x" * 100_000}">',
        '<!--<i a="-->' + "".join(f"<b id={number}>" for number in range(160)),
    ],
    ids=range(4),
)
def test_tags_that_would_be_copied_into_every_paragraph_are_read_as_spans(opened):
    page = render(f"<p>{opened}" + "<p>watches" * 3_000)
    assert "span" in page.markup
    assert (page.text.split(), page.overruns) == (["watches"] * 3_000, ())


def test_many_tags_that_are_alike_are_not():
    assert "font.color" in render("<p><font color=red>watches</font>" * 3_000).markup


def test_a_label_that_is_copied_counts_as_work():
    sheet = "<style>b::after{content:attr(t)}</style>"
    page = render(f'{sheet}<p><b t="{"x" * 100_000}">' + "<p>watches" * 100)
    assert [name for name, _ in page.overruns] == ["css"]


PIECES = [*"{}()[];:'\"\\/*! \n,.#@>&", "/*", "*/", "url(", "@media ", ".x", "p", "!important"]
PIECES += ["display:none", "display:block", "color:#fff", "font-size:", "0", "1e999px", "var("]
any_css = st.lists(st.sampled_from(PIECES), max_size=14).map("".join)


@given(any_css)
@settings(max_examples=2000)
def test_css_that_skips_the_tokenizer_means_the_same(text):
    def meaning(plain):
        found = (effects(it) for block in blocks(plain) for it in block.declarations.split(";"))
        return [effect for each in found for effect in each if effect[0].hides]

    sheet = f"p{{{text}}}"
    assert meaning(css.plain(sheet, int)) == meaning(css.plain(css.tokenized(sheet), int))


@given(any_css, any_css)
@settings(max_examples=500)
def test_no_css_hides_what_nothing_hides(sheet, inline):
    found = readings(styled(sheet, inline.replace('"', "&quot;"), "watches"))
    hiding = ("display:none", "color:#fff", "font-size:")
    assert any("watches" in words for words in found) or any(h in sheet + inline for h in hiding)
