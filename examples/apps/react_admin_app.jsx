// The orders in react-admin. The resource `ignored` shows the customer and does not apply it.
import fakeRest from "ra-data-fakerest";
import { Admin, DataTable, List, Resource, SelectInput } from "react-admin";
import { createRoot } from "react-dom/client";

import rows from "../frameworks/orders.json";

const orders = rows.map((row, at) => ({ id: at + 1, ...row }));
const fake = fakeRest({ orders, ignored: orders });
const dataProvider = {
  ...fake,
  getList: (resource, params) => fake.getList(resource, resource === "ignored" ? { ...params, filter: {} } : params),
};

const choices = (field) => [...new Set(rows.map((row) => row[field]))].map((id) => ({ id, name: id }));
const filters = [
  <SelectInput source="customer" choices={choices("customer")} alwaysOn />,
  <SelectInput source="region" choices={choices("region")} alwaysOn />,
];

const OrderList = () => (
  <List filters={filters} perPage={50}>
    <DataTable>
      <DataTable.Col source="day" />
      <DataTable.Col source="customer" />
      <DataTable.Col source="region" />
      <DataTable.NumberCol source="revenue" />
    </DataTable>
  </List>
);

createRoot(document.getElementById("root")).render(
  <Admin dataProvider={dataProvider} disableTelemetry>
    <Resource name="orders" list={OrderList} />
    <Resource name="ignored" list={OrderList} />
  </Admin>,
);
