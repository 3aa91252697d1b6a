// The orders dashboard in React, with Ant Design and ECharts.

import { Card, Col, DatePicker, Flex, Form, Row, Select, Slider, Statistic, Table, Typography } from "antd";
import dayjs from "dayjs";
import ReactECharts from "echarts-for-react";
import { useState } from "react";
import { createRoot } from "react-dom/client";
import { COLUMNS, CUSTOMERS, REGIONS, byDay, byRegion, linked, matching, total } from "./orders.js";

const columns = Object.entries(COLUMNS).map(([dataIndex, title]) => ({ dataIndex, title }));
const initialValues = { ...linked, period: linked.period.map((day) => dayjs(day)) };
const optionsOf = (values) => values.map((value) => ({ value, label: value }));

function Chart({ title, type, field, rows }) {
  const option = {
    grid: { top: 16, bottom: 24 },
    xAxis: { type: "category", data: rows.map((row) => row[field]) },
    yAxis: { type: "value" },
    series: [{ type, data: rows.map((row) => row.revenue) }],
  };
  return (
    <Col span={12}>
      <Card title={title} size="small">
        <ReactECharts option={option} style={{ height: 200 }} />
      </Card>
    </Col>
  );
}

function Orders() {
  const [values, setValues] = useState(initialValues);
  const state = { ...values, period: values.period.map((day) => day.format("YYYY-MM-DD")) };
  const rows = matching(state);
  return (
    <Flex vertical gap="middle" style={{ padding: 16 }}>
      <Typography.Title>Orders</Typography.Title>
      <Form layout="inline" initialValues={initialValues} onValuesChange={(_, all) => setValues(all)}>
        <Form.Item label="Customer" name="customer">
          <Select allowClear placeholder="Select a customer" options={optionsOf(CUSTOMERS)} style={{ width: 180 }} />
        </Form.Item>
        <Form.Item label="Regions" name="regions">
          <Select mode="multiple" placeholder="Please select" options={optionsOf(REGIONS)} style={{ width: 280 }} />
        </Form.Item>
        <Form.Item label="Period" name="period">
          <DatePicker.RangePicker allowClear={false} />
        </Form.Item>
        <Form.Item label="Units" name="units">
          <Slider range style={{ width: 200 }} />
        </Form.Item>
      </Form>
      <Statistic title="Revenue" prefix="$" value={total(state)} />
      <Row gutter={16}>
        <Chart title="Revenue by day" type="line" field="day" rows={byDay(rows)} />
        <Chart title="Revenue by region" type="bar" field="region" rows={byRegion(rows)} />
      </Row>
      <Table rowKey="id" size="small" columns={columns} dataSource={rows} pagination={{ pageSize: 6 }} />
    </Flex>
  );
}

createRoot(document.getElementById("root")).render(<Orders />);
