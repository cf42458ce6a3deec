// A message's words as one string, whatever formatting or readings are among them.

function nodesOf(element) {
  const [walker, nodes] = [document.createTreeWalker(element, NodeFilter.SHOW_TEXT), []];
  while (walker.nextNode()) if (!walker.currentNode.parentElement?.closest("rt")) nodes.push(walker.currentNode);
  return nodes;
}

export const textOf = (element) => nodesOf(element).map((node) => node.data).join("");

export function rangeIn(element, start, end) {
  const range = new Range();
  let passed = 0;
  for (const node of nodesOf(element)) {
    if (passed <= start && start < passed + node.length) range.setStart(node, start - passed);
    if (passed < end && end <= passed + node.length) range.setEnd(node, end - passed);
    passed += node.length;
  }
  return range;
}
