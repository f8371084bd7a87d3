import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from matplotlib import font_manager

from rtree.plots import canvas


@pytest.fixture
def chinese_font(tmp_path, monkeypatch):
    """Stand in for the machine's Chinese fonts, if any, with one that draws only squares."""
    pen = TTGlyphPen(None)
    pen.moveTo((100, 0))
    for corner in ((100, 800), (900, 800), (900, 0)):
        pen.lineTo(corner)
    pen.closePath()
    square, glyphs = pen.glyph(), [".notdef", "square"]
    font = FontBuilder(1000)
    font.setupGlyphOrder(glyphs)
    font.setupCharacterMap(dict.fromkeys(map(ord, "年龄男"), "square"))
    font.setupGlyf(dict.fromkeys(glyphs, square))
    font.setupHorizontalMetrics(dict.fromkeys(glyphs, (1000, 100)))
    font.setupHorizontalHeader(ascent=880, descent=-120)
    font.setupNameTable({"familyName": "Squares", "styleName": "Regular"})
    font.setupOS2()
    font.setupPost()
    font.save(tmp_path / "squares.ttf")
    manager = font_manager.fontManager
    monkeypatch.setattr(manager, "ttflist", list(manager.ttflist))
    monkeypatch.setattr(canvas, "_CJK_FAMILIES", ("Squares",))
    monkeypatch.delenv("MPL_IGNORE_SYSTEM_FONTS", raising=False)  # which would hide this one too
    manager.addfont(tmp_path / "squares.ttf")
    canvas._installed_cjk_families.cache_clear()
    yield
    canvas._installed_cjk_families.cache_clear()
