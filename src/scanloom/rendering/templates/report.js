// A slider shows one slice of an overlay at a time.
for (const figure of document.querySelectorAll("figure.slides")) {
  const slider = figure.querySelector("input");
  const slices = figure.querySelectorAll("img");
  slider?.addEventListener("input", () => {
    slices.forEach((slice, index) => { slice.hidden = index !== slider.valueAsNumber; });
    figure.querySelector("output").textContent = slices[slider.valueAsNumber].dataset.number;
  });
}

// A click on a heading sorts the table by that column. Rows with no value always come last.
const byText = new Intl.Collator("en", { numeric: true }).compare;
const byNumber = (one, other) => one - other;
for (const table of document.querySelectorAll("table.sortable")) {
  const headings = [...table.tHead.rows[0].cells];
  headings.forEach((heading, column) => heading.addEventListener("click", () => {
    const sign = heading.ariaSort === "ascending" ? -1 : 1;
    const compare = heading.classList.contains("text") ? byText : byNumber;
    const text = row => row.cells[column].textContent;
    const rows = [...table.tBodies[0].rows];
    const withValue = rows.filter(row => text(row) !== "n/a");
    const withoutValue = rows.filter(row => text(row) === "n/a");
    withValue.sort((one, other) => sign * compare(text(one), text(other)));
    table.tBodies[0].append(...withValue, ...withoutValue);
    headings.forEach(each => { each.ariaSort = null; });
    heading.ariaSort = sign > 0 ? "ascending" : "descending";
  }));
}
