export const byId = (id) => document.getElementById(id);

// Unchanged text is left alone, so that a screen reader does not repeat it and a selection holds.
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

// Calls `act` with the row's key when a control that matches `selector` is clicked.
export function onRow(list, selector, act) {
  byId(list).addEventListener("click", ({ target }) => target.matches(selector) && act(target.closest("li").dataset.key));
}

// Makes `list` show `items`. Rows are kept by key: one rebuilt between a press and its release would lose the click.
export function showRows(list, template, items, keyOf, fill) {
  const old = new Map([...list.children].map((row) => [row.dataset.key, row]));
  const rows = items.map((item) => {
    const key = String(keyOf(item));
    const row = old.get(key) ?? byId(template).content.firstElementChild.cloneNode(true);
    row.dataset.key = key;
    fill(row, item);
    return row;
  });
  if (rows.length !== old.size || rows.some((row, place) => row !== list.children[place])) list.replaceChildren(...rows);
}
