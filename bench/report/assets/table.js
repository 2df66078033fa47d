// Sorts a table by a click on a title, and keeps the rows that hold every word of its filter.
for (const table of document.querySelectorAll("table.sortable")) {
  const body = table.tBodies[0];
  const rows = [...body.rows];
  const titles = [...table.tHead.rows[0].cells];
  const filter = table.parentElement.previousElementSibling;

  titles.forEach((title, column) => {
    title.querySelector("button").addEventListener("click", () => {
      const sign = title.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      for (const other of titles) other.removeAttribute("aria-sort");
      title.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
      const number = (row) => Number.parseFloat(row.cells[column].dataset.key);
      const text = (row) => row.cells[column].textContent;
      // Rows without a number go last, whichever way the rest run.
      const byNumber = (a, b) => Number.isNaN(number(a)) - Number.isNaN(number(b)) || sign * (number(a) - number(b)) || 0;
      const byText = (a, b) => sign * text(a).localeCompare(text(b), undefined, { numeric: true });
      body.append(...rows.sort(title.classList.contains("number") ? byNumber : byText));
    });
  });

  filter.querySelector("input").addEventListener("input", (event) => {
    const words = event.target.value.toLowerCase().split(/\s+/);
    for (const row of rows) row.hidden = !words.every((word) => row.textContent.toLowerCase().includes(word));
    filter.querySelector("output").value = `${rows.filter((row) => !row.hidden).length} of ${rows.length} rows`;
  });
}
