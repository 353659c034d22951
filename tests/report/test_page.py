import html
import json
import re
import shutil
import subprocess

import pytest

from bursty.report.page import write_page

BROWSER = shutil.which("chromium") or shutil.which("chromium-browser")

# A frame, since Chromium's own window cannot be as narrow as a phone.
MEASURE = """<pre id="result"></pre><iframe style="width:WIDTHpx;height:800px;border:0"></iframe>
<script>
const frame = document.querySelector("iframe");
frame.onload = () => {
  const page = frame.contentDocument, all = (selector) => [...page.querySelectorAll(selector)];
  all("details").forEach((details) => (details.open = true));
  result.textContent = JSON.stringify({
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    scales: all("img").map((image) => image.clientWidth / image.naturalWidth),
    scripts: all("script").length,
    dead_links: all("a").filter((link) => !page.querySelector(link.hash)).length,
    standards_mode: page.compatMode == "CSS1Compat",
    first_section: page.querySelector("h2").textContent,
  });
};
frame.src = "report.html";
</script>"""


def text_of(path):
    return html.unescape(re.sub(r"<[^>]*>", "", path.read_text("utf-8")))


@pytest.mark.skipif(not BROWSER, reason="needs Chromium")
@pytest.mark.parametrize("width", [360, 1280])
def test_the_page_fits_the_screen(report, tmp_path, width):
    shutil.copy(report.folder / "report.html", tmp_path)
    (tmp_path / "measure.html").write_text(MEASURE.replace("WIDTH", str(width)))
    command = [
        *(BROWSER, "--headless", "--no-sandbox", "--allow-file-access-from-files"),
        *("--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"),
        *(f"--user-data-dir={tmp_path / 'profile'}", "--dump-dom"),
        (tmp_path / "measure.html").as_uri(),
    ]
    dom = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True).stdout
    measured = json.loads(re.search(r'<pre id="result">(.+?)</pre>', dom)[1])
    scales = measured.pop("scales")
    assert len(scales) == len(list(report.folder.glob("figures/*.png")))
    # At 0.4 of its pixels, a figure's 8-point text is 9 pixels high.
    assert all(0.4 <= scale <= 1 for scale in scales)
    assert measured == {
        "overflow": 0,
        "scripts": 0,
        "dead_links": 0,
        "standards_mode": True,
        "first_section": "Verdicts",
    }


def test_the_page_needs_no_other_file(report):
    addresses = re.findall(r'(?:src|href)="(.{0,5})', (report.folder / "report.html").read_text())
    assert addresses and all(address.startswith(("data:", "#")) for address in addresses)


@pytest.mark.parametrize(
    "sentence",
    [
        "Replicated: First claim 0.848 (published: 0.853).\n",
        "Stated claims that hold: 0 of 1. Failed: My claim 0.800 (expected: 0.900).",
        "Did not replicate: Second claim 0.500 (claimed: 0.890). A source.\n",
        "Not run: 1 of the published claims, on my_texts.",
        "a fair baseline removes 75% of the gain: dcm is 4.0 points ahead of the add-one",
        "dcm is 3.0 points behind it on my_texts (not significant)",
        r"give the label away: “garden” for 007 and “garage” for _$\nosuch{$ <script>x</script> Ж.",
        "n-gram perplexity is 150.00, by kneser-ney at order 2: 25.0% below Jelinek-Mercer's",
        "25.0% of all test tokens get probability 0 at order 2",
    ],
)
def test_findings_come_from_the_tables(report, sentence):
    assert sentence in text_of(report.folder / "report.html")


def test_a_users_page_opens_with_the_leak_and_has_only_their_studies(report, tmp_path):
    shutil.copytree(report.folder / "figures", tmp_path / "figures")
    write_page([report.paths[name] for name in ("corpora", "accuracy", "top_words")], tmp_path)
    text = text_of(tmp_path / "report.html")
    assert text.index("give the label away") < text.index("Most accurate") < text.index("What text")
    assert "Verdicts" not in text and "Smoothing" not in text
