// Reads Recharts 3 charts from the store that each chart keeps. Earlier releases have none, and are read as drawings.

import { findAll } from "../dom.js";
import { pickFromComponents } from "./react.js";
import { isPresent, rowsOfSeries, seriesColumn } from "./rows.js";

// A data key is a function, a field's name or a path such as "totals.amount".
function valueOf(row, key) {
  if (typeof key === "function") return key(row);
  return (
    row?.[key] ??
    String(key)
      .split(".")
      .reduce((part, step) => part?.[step], row)
  );
}

function alongAxis(role, axis, rows) {
  if (axis?.dataKey == null) return null;
  const isTime = axis.scale === "time" || axis.scale === "utc";
  const zone = isTime ? axis.scale.replace("time", "local") : null;
  return { role, names: [axis.dataKey, axis.name], zone, at: (index) => valueOf(rows[index], axis.dataKey) };
}

// The columns that place an item's marks. Null where an axis cuts off the marks beyond its domain.
function placesOf(state, item, rows) {
  if (item.type === "pie") return [alongAxis("name", { dataKey: item.nameKey }, rows)];
  const { cartesianAxis, polarAxis } = state;
  if (item.type === "radar") return [alongAxis("angle", polarAxis.angleAxis[item.angleAxisId], rows)];
  if (item.type === "radialBar")
    return [alongAxis("radius", polarAxis.radiusAxis[item.radiusAxisId] ?? { dataKey: "name" }, rows)];
  const axes = {
    x: cartesianAxis.xAxis[item.xAxisId],
    y: cartesianAxis.yAxis[item.yAxisId],
    z: cartesianAxis.zAxis[item.zAxisId],
  };
  const roles = item.type === "scatter" ? ["x", "y", "z"] : [state.layout.layoutType === "vertical" ? "y" : "x"];
  return roles.some((role) => axes[role]?.allowDataOverflow)
    ? null
    : roles.map((role) => alongAxis(role, axes[role], rows));
}

function seriesOf(state, item) {
  const { chartData = [], dataStartIndex, dataEndIndex } = state.chartData;
  const rows = item.data?.length ? item.data : chartData.slice(dataStartIndex, dataEndIndex + 1);
  const places = placesOf(state, item, rows);
  if (!places) return null;
  const value = item.dataKey == null ? null : { role: "value", at: (index) => valueOf(rows[index], item.dataKey) };
  const tooltip = state.tooltip.tooltipItemPayloads.find(({ settings }) => settings.graphicalItemId === item.id);
  const name = tooltip?.settings.name ?? item.name ?? (typeof item.dataKey === "string" ? item.dataKey : null);
  return {
    length: rows.length,
    columns: [...places, value, seriesColumn(name)],
    isDrawn: (index) => !value || isPresent(value.at(index)),
  };
}

const isZoomed = ({ zoom }) => Object.values(zoom ?? {}).some((view) => view?.startRatio > 0 || view?.endRatio < 1);

export const recharts = {
  find: () => findAll(".recharts-wrapper"),
  read(wrapper) {
    const state = pickFromComponents(
      wrapper,
      (held) => typeof held.getState === "function" && held.getState()?.graphicalItems && held.getState(),
    );
    if (!state || isZoomed(state)) return null;
    const items = [...state.graphicalItems.cartesianItems, ...state.graphicalItems.polarItems];
    // Funnels, treemaps and Sankey diagrams register no items.
    if (!items.length) return null;
    return rowsOfSeries(items.filter((item) => !item.hide && !item.isPanorama).map((item) => seriesOf(state, item)));
  },
};
