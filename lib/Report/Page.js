for (const th of document.querySelectorAll("th")) {
  const sort = () => {
    const sign = th.ariaSort === "descending" ? 1 : -1;
    for (const other of th.parentNode.cells) other.ariaSort = null;
    th.ariaSort = sign < 0 ? "descending" : "ascending";
    const body = th.closest("table").tBodies[0];
    const rows = [...body.rows].map(row => [row.cells[th.cellIndex], row]);
    rows.sort(([a], [b]) => sign * ("key" in a.dataset
      ? a.dataset.key - b.dataset.key
      : a.textContent.localeCompare(b.textContent, "en", {numeric: true})));
    body.append(...rows.map(([, row]) => row));
  };
  th.tabIndex = 0;
  th.onclick = sort;
  th.onkeydown = event => event.key === "Enter" && sort();
}
document.getElementById("filter")?.addEventListener("input", event => {
  const wanted = event.target.value.trim().toLowerCase();
  const has = text => text.toLowerCase().includes(wanted);
  for (const row of document.querySelectorAll(":is(#origins, #layers, #sites) tbody tr"))
    row.hidden = ![...row.cells].some(cell => !("key" in cell.dataset) && has(cell.textContent));
  // Inner modules come first, so that each knows whether it holds a match.
  for (const node of [...document.querySelectorAll("#modules details")].reverse()) {
    const holdsMatch = !!node.querySelector(":scope > details:not([hidden])");
    node.hidden = !holdsMatch && !has(node.dataset.path);
    if (wanted) node.open = holdsMatch && !has(node.dataset.path);
  }
});
