"""Whether a part of the HTML report fits its window."""
from __future__ import annotations

from typing import Any

WIDTHS = (1440, 900, 375)

MISFITS = """
    const root = document.querySelector(arguments[0]);
    const faults = [];
    for (let node = root; node; node = node.parentElement)
        if (node.scrollWidth > node.clientWidth + 1)
            faults.push(`${node.tagName}.${node.className} scrolls sideways`);
    const texts = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    const range = document.createRange();
    while (texts.nextNode()) {
        const parent = texts.currentNode.parentElement;
        const box = (parent.closest(".dot, .card, .step, .meeting, .cycle > div") || root).getBoundingClientRect();
        range.selectNodeContents(texts.currentNode);
        const {left, right, width} = range.getBoundingClientRect();
        if (width && texts.currentNode.data.trim() && (left < Math.max(box.left, 0) - 1 || right > box.right + 1))
            faults.push(`"${texts.currentNode.data}" leaves its box`);
    }
    for (const dot of root.querySelectorAll(":is(.card, .step) > .dot"))
        if (dot.getBoundingClientRect().right > dot.parentElement.getBoundingClientRect().left)
            faults.push(`${dot.textContent} covers its card`);
    return faults;"""


def misfits(browser: Any, selector: str) -> Any:
    """What overflows, is clipped or covers a card in the selector's first element."""
    return browser.execute_script(MISFITS, selector)
