const PAGE = 100;
const [search, type, realis, count, more] = ["search", "type", "realis", "count", "more"].map((id) =>
  document.getElementById(id),
);
const rows = [...document.querySelectorAll("#events tbody tr")];
let texts, limit = PAGE;

function show() {
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length) texts ??= rows.map((row) => row.textContent.toLowerCase());
  let found = 0;
  rows.forEach((row, n) => {
    const fits =
      (!type.value || row.dataset.type === type.value) &&
      (!realis.value || row.dataset.realis === realis.value) &&
      words.every((word) => texts[n].includes(word));
    const hidden = !fits || ++found > limit;
    if (row.hidden !== hidden) row.hidden = hidden;
  });
  count.textContent = `${Math.min(found, limit).toLocaleString("en")} of ${found.toLocaleString("en")} shown`;
  more.hidden = found <= limit;
}

for (const control of [search, type, realis]) {
  control.addEventListener("input", () => {
    limit = PAGE;
    show();
  });
}
more.addEventListener("click", () => {
  limit += 5 * PAGE;
  show();
});
show();
