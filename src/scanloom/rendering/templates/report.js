for (const figure of document.querySelectorAll("figure.slides")) {
  const slider = figure.querySelector("input"), pictures = figure.querySelectorAll("img");
  slider?.addEventListener("input", () => {
    pictures.forEach((picture, place) => { picture.hidden = place !== slider.valueAsNumber; });
    figure.querySelector("output").textContent = pictures[slider.valueAsNumber].dataset.number;
  });
}

for (const table of document.querySelectorAll("table.sortable")) {
  const headings = [...table.tHead.rows[0].cells], byText = new Intl.Collator("en", { numeric: true });
  headings.forEach((heading, column) => heading.addEventListener("click", () => {
    const sign = heading.ariaSort === "ascending" ? -1 : 1, text = row => row.cells[column].textContent;
    const compare = heading.classList.contains("text") ? byText.compare : (one, other) => one - other;
    const rows = [...table.tBodies[0].rows], undefinedRows = rows.filter(row => text(row) === "n/a");
    const sorted = rows.filter(row => text(row) !== "n/a").sort((one, other) => sign * compare(text(one), text(other)));
    table.tBodies[0].append(...sorted, ...undefinedRows);
    headings.forEach(each => { each.ariaSort = null; });
    heading.ariaSort = sign > 0 ? "ascending" : "descending";
  }));
}
