// The orders dashboard in React, with MUI and Recharts.

import { Autocomplete, Box, Card, CardContent, FormControl, InputLabel, MenuItem, Select, Slider, Stack, TextField, Typography } from "@mui/material";
import { DataGrid } from "@mui/x-data-grid";
import { AdapterDayjs } from "@mui/x-date-pickers/AdapterDayjs";
import { DatePicker } from "@mui/x-date-pickers/DatePicker";
import { LocalizationProvider } from "@mui/x-date-pickers/LocalizationProvider";
import dayjs from "dayjs";
import { useState } from "react";
import { createRoot } from "react-dom/client";
import { Bar, BarChart, Line, LineChart, XAxis, YAxis } from "recharts";
import { COLUMNS, CUSTOMERS, REGIONS, byDay, byRegion, linked, matching, total } from "./orders.js";

const columns = Object.entries(COLUMNS).map(([field, headerName]) => ({ field, headerName, flex: 1 }));

function Titled({ title, children }) {
  return (
    <Card>
      <CardContent>
        <Typography variant="h6">{title}</Typography>
        {children}
      </CardContent>
    </Card>
  );
}

function Filters({ state, change }) {
  const changeEnd = (end) => (day) => day?.isValid() && change({ period: state.period.with(end, day.format("YYYY-MM-DD")) });
  return (
    <Stack direction="row" spacing={3}>
      <FormControl sx={{ width: 180 }}>
        <InputLabel id="customer-label">Customer</InputLabel>
        <Select labelId="customer-label" label="Customer" value={state.customer ?? ""} onChange={(event) => change({ customer: event.target.value })}>
          <MenuItem value="">All</MenuItem>
          {CUSTOMERS.map((name) => <MenuItem key={name} value={name}>{name}</MenuItem>)}
        </Select>
      </FormControl>
      <Autocomplete multiple options={REGIONS} value={state.regions} onChange={(_, regions) => change({ regions })} sx={{ width: 380 }} renderInput={(params) => <TextField {...params} label="Regions" />} />
      <LocalizationProvider dateAdapter={AdapterDayjs}>
        <DatePicker label="Period from" value={dayjs(state.period[0])} onChange={changeEnd(0)} />
        <DatePicker label="Period to" value={dayjs(state.period[1])} onChange={changeEnd(1)} />
      </LocalizationProvider>
      <Box sx={{ width: 200 }}>
        <Typography id="units-label">Units</Typography>
        <Slider aria-labelledby="units-label" value={state.units} onChange={(_, units) => change({ units })} valueLabelDisplay="auto" />
      </Box>
    </Stack>
  );
}

function Orders() {
  const [state, setState] = useState(linked);
  const rows = matching(state);
  return (
    <Stack spacing={2}>
      <Typography variant="h4" component="h1">Orders</Typography>
      <Filters state={state} change={(part) => setState({ ...state, ...part })} />
      <Titled title="Revenue">
        <Typography variant="h5" component="p">${total(state).toLocaleString("en-US")}</Typography>
      </Titled>
      <Stack direction="row" spacing={2}>
        <Titled title="Revenue by day">
          <LineChart width={640} height={200} data={byDay(rows)}>
            <XAxis dataKey="day" />
            <YAxis />
            <Line dataKey="revenue" />
          </LineChart>
        </Titled>
        <Titled title="Revenue by region">
          <BarChart width={640} height={200} data={byRegion(rows)}>
            <XAxis dataKey="region" />
            <YAxis />
            <Bar dataKey="revenue" fill="#1976d2" />
          </BarChart>
        </Titled>
      </Stack>
      <Box sx={{ height: 320 }}>
        <DataGrid rows={rows} columns={columns} density="compact" aria-label="Order lines" />
      </Box>
    </Stack>
  );
}

createRoot(document.getElementById("root")).render(<Orders />);
