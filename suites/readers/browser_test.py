#!/usr/bin/python3
"""Both HTML pages, in headless Chromium."""
import re
import unittest

from chromium import Chromium
from support import ODD_NAME_SHOWN, PMUCHECK, ReaderTest, lab_report

PHONE_WIDTH_PX = 360
# The least contrast that WCAG 2 level AA allows for text.
MIN_CONTRAST = 4.5


def luminance(css_colour):
    channels = [int(number) / 255 for number in re.findall(r"\d+", css_colour)[:3]]
    linear = [value / 12.92 if value <= 0.04045 else ((value + 0.055) / 1.055) ** 2.4 for value in channels]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


class Pages(ReaderTest):
    @classmethod
    def setUpClass(cls):
        cls.browser = cls.enterClassContext(Chromium())

    def setUp(self):
        super().setUp()
        self.call(PMUCHECK, "show", self.store("odd.json", lab_report()), "-o", "host.html")
        for number in range(10):
            sound = lab_report(f"sound-{number}")
            sound["uses"]["rr"] = {"verdict": "ready", "causes": []}
            sound["host"]["kernel"] = "6.1" if number < 8 else "6.9"
            self.store(f"sound-{number}.json", sound)
        self.call(PMUCHECK, "fleet", ".", "-o", "fleet.html")
        self.pages = [self.folder / "host.html", self.folder / "fleet.html"]

    def test_pages_load_nothing_else_and_a_host_name_stays_text(self):
        for page, own_scripts in zip(self.pages, (0, 1)):
            self.browser.open(page)
            self.assertEqual(self.browser.events.count("Network.requestWillBeSent"), 1)
            self.assertFalse({"Runtime.exceptionThrown", "Log.entryAdded"} & set(self.browser.events))
            self.assertEqual(self.browser.evaluate("document.scripts.length"), own_scripts)
            self.assertIn(ODD_NAME_SHOWN, self.browser.visible_texts("body")[0])

    def test_pages_fit_a_phone_and_are_legible_in_both_schemes(self):
        for page in self.pages:
            for scheme in "light", "dark":
                self.browser.open(page, PHONE_WIDTH_PX, scheme)
                self.assertLessEqual(self.browser.evaluate("document.documentElement.scrollWidth"), PHONE_WIDTH_PX)
                # The first table has the verdicts, which must show without scrolling.
                self.assertLessEqual(self.browser.evaluate("document.querySelector('table').getBoundingClientRect().right"),
                                     PHONE_WIDTH_PX)
                colours = self.browser.evaluate(
                    "[...document.querySelectorAll('body, article, .badge:not(.faint)')].map(node => getComputedStyle(node))"
                    ".map(style => [style.color, style.backgroundColor])")
                self.assertEqual(luminance(colours[0][1]) < 0.5, scheme == "dark")
                for pair in colours:
                    darker, lighter = sorted(map(luminance, pair))
                    self.assertGreaterEqual((lighter + 0.05) / (darker + 0.05), MIN_CONTRAST, pair)

    def test_the_host_page_has_remedies_before_plots(self):
        report = lab_report()
        self.browser.open(self.pages[0])
        self.assertEqual(self.browser.visible_texts("h2")[:3], ["Causes and remedies", "Measurements", "CPUs"])
        self.assertIn(report["causes"]["long_skid"]["remedy"].splitlines()[0], self.browser.visible_texts("#cause-long_skid")[0])
        self.assertEqual(len(self.browser.visible_texts("figure")), sum("chart" in item for item in report["findings"]))
        for drawn in ".columns div", ".bar", ".bar.reference", ".cpus .fail":
            self.assertTrue(self.browser.visible_texts(drawn), drawn)

    def test_the_fleet_page_sorts_and_filters(self):
        def counts():
            return self.browser.visible_texts("#groups td:nth-child(2)")

        def counts_after_typing(words):
            self.browser.evaluate("document.getElementById('filter').select()")
            self.browser.send("Input.insertText", text=words)
            return counts()

        self.browser.open(self.pages[1])
        for order in ["8", "2", "1"], ["1", "2", "8"]:
            self.browser.evaluate("document.querySelector('#groups th:nth-child(2) button').click()")
            self.assertEqual(counts(), order)
        self.assertEqual(counts_after_typing("sound-7"), ["8"])
        self.assertEqual(counts_after_typing("RR=blocked"), ["1"])
        self.assertEqual(counts_after_typing("long_skid"), ["1"])
        self.assertEqual(counts_after_typing("rr=ready 6.9"), ["2"])


if __name__ == "__main__":
    unittest.main()
