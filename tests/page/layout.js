// Runs in the page, for accessibility.py. Each function lists the faults of the screen as it is laid out now.

(() => {
  /** A word that is narrower than this share of the window has no good reason to be broken across lines. */
  const SHARE_THAT_MUST_FIT = 0.7;
  const TOLERANCE_PX = 1.5;
  const SPOKEN_ATTRIBUTES = ["aria-label", "title", "alt", "placeholder", "data-label"];
  /** Any other name may be cut short or broken, but these are what the whole room looks for. */
  const WHOLE_NAMES = ":is(.podium, .pairing) bdi";
  /** Codes and the letters of keys are all in capitals, so they do not match. */
  const ENGLISH = /[A-Za-z][a-z]/;

  function textNodes() {
    const walker = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT);
    const nodes = [];
    while (walker.nextNode()) {
      if (walker.currentNode.data.trim()) {
        nodes.push(walker.currentNode);
      }
    }
    return nodes;
  }

  function boxesOf(node, start = 0, end = node.length) {
    const range = new Range();
    range.setStart(node, start);
    range.setEnd(node, end);
    return [...range.getClientRects()].filter((box) => box.width > 0);
  }

  /** Whether a line of text leaves the window, a box that clips it, or the box whose border is drawn around it. */
  function isCut(node, line) {
    for (let element = node.parentElement; element; element = element.parentElement) {
      const style = getComputedStyle(element);
      // A table may scroll sideways, and a name may end in "…" if its title has all of it.
      if (element.matches(".pairs, bdi[title]") && !element.matches(WHOLE_NAMES)) {
        return false;
      }
      const clips = style.overflowX === "hidden";
      if (clips || style.borderLeftWidth !== "0px" || element === document.body) {
        const box = element.getBoundingClientRect();
        const isOutSideways = line.left < box.left - TOLERANCE_PX || line.right > box.right + TOLERANCE_PX;
        const middle = (line.top + line.bottom) / 2;
        if (isOutSideways || (clips && (middle < box.top || middle > box.bottom))) {
          return true;
        }
      }
    }
    return false;
  }

  /** Only scripts that put spaces between words are looked at. */
  function brokenWords(node) {
    const words = node.data.matchAll(/[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\p{sc=Arabic}\p{sc=Devanagari}]+/gu);
    return [...words].filter(({ 0: word, index }) => {
      const pieces = boxesOf(node, index, index + word.length);
      const width = pieces.reduce((sum, piece) => sum + piece.width, 0);
      const isBroken = pieces.some((piece) => piece.top >= pieces[0].top + pieces[0].height / 2);
      return isBroken && width < SHARE_THAT_MUST_FIT * document.body.clientWidth;
    });
  }

  /** Whether an input's placeholder, which cannot wrap, is wider than the input. */
  function isPlaceholderCut(control) {
    const style = getComputedStyle(control);
    const pen = document.createElement("canvas").getContext("2d");
    pen.font = `${style.fontWeight} ${style.fontSize} ${style.fontFamily}`;
    const room = control.clientWidth - Number.parseFloat(style.paddingLeft) - Number.parseFloat(style.paddingRight);
    return pen.measureText(control.placeholder).width > room + TOLERANCE_PX;
  }

  /** Whether the throws, which stay on the screen, lie over a line of the match's text. */
  function isCovered(node, line) {
    const throws = node.parentElement.closest(".match")?.querySelector(".throws");
    if (!throws || throws.contains(node)) {
      return false;
    }
    const box = throws.getBoundingClientRect();
    const overlapAcross = Math.min(line.right, box.right) - Math.max(line.left, box.left);
    const overlapDown = Math.min(line.bottom, box.bottom) - Math.max(line.top, box.top);
    return Math.min(overlapAcross, overlapDown) > TOLERANCE_PX;
  }

  window.layoutFaults = (width, height, mayScroll) => {
    const faults = [];
    scrollTo(0, 0);
    const { scrollWidth, scrollHeight } = document.documentElement;
    if (scrollWidth > width) {
      faults.push("it scrolls sideways");
    }
    if (scrollHeight > height && !mayScroll) {
      faults.push(`it scrolls down by ${scrollHeight - height} px`);
    }
    for (const button of document.querySelectorAll(".match .throw")) {
      if (button.getBoundingClientRect().bottom > height) {
        faults.push(`the throw is off the screen: ${button.innerText}`);
      }
    }
    for (const node of textNodes().filter((each) => !each.parentElement.closest(".unseen"))) {
      if (boxesOf(node).some((line) => isCut(node, line))) {
        faults.push(`text is cut: ${node.data}`);
      }
      if (boxesOf(node).some((line) => isCovered(node, line))) {
        faults.push(`the throws cover text: ${node.data}`);
      }
      if (!node.parentElement.closest("bdi, [translate=no]") || node.parentElement.matches(WHOLE_NAMES)) {
        faults.push(...brokenWords(node).map(([word]) => `a word is broken: ${word}`));
      }
    }
    for (const control of document.querySelectorAll("[placeholder]")) {
      if (isPlaceholderCut(control)) {
        faults.push(`a placeholder is cut: ${control.placeholder}`);
      }
    }
    return faults;
  };

  /** Whatever is shown, spoken or in the tab's title, and has English in it. */
  window.englishLeft = () => {
    const nodes = textNodes().filter((node) => !node.parentElement.closest("[translate=no]"));
    const texts = [document.title, ...nodes.map((node) => node.data)];
    for (const element of document.querySelectorAll("main *")) {
      texts.push(...SPOKEN_ATTRIBUTES.map((name) => element.getAttribute(name) ?? ""));
    }
    return texts.filter((text) => ENGLISH.test(text)).map((text) => `English is left: ${text}`);
  };
})();
