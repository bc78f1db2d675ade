name: csv_summary
version: 1.1.0
description: Summarise the numeric columns of a CSV file, with counts, mean, median, minimum and maximum.
examples: [what is the average of each column in sales.csv?, 统计一下这个 CSV 文件各列的均值和中位数]
constraints:
  - A column counts as numeric if at least 80% of its non-empty values are numbers.
  - A row whose first cell is "Total" is left out.
read_only: true
inputs:
  - {name: path, type: string, required: true, description: A UTF-8 or UTF-16 CSV file with a header row.}
  - {name: columns, type: array, items: string, description: The columns to summarise. The default is every numeric one.}
  - {name: decimal, type: string, enum: [".", ","], description: "The decimal mark, if the numbers leave it open."}
outputs:
  type: object
  required: [rows, columns]
  properties:
    rows: {type: integer}
    columns:
      type: object
      additionalProperties:
        type: object
        required: [rows, non_null, missing, mean, median, min, max]
        additionalProperties: {type: number}
