name: date_utils
version: 1.0.0
description: Work with dates. Gives a date's weekday, adds days or months to it, or counts the days to another date.
examples: [what day of the week is 1 March 2027?, how many days until 2027-12-25?, 三十天以后是几号？]
read_only: true
inputs:
  - {name: operation, type: string, required: true, enum: [describe, add, difference]}
  - {name: date, type: string, format: date, description: The default is today.}
  - {name: days, type: integer, description: For add. Negative goes back.}
  - {name: months, type: integer, description: For add. The 31st becomes the last day of a shorter month.}
  - {name: until, type: string, format: date, description: For difference.}
outputs:
  type: object
  required: [date, weekday, iso_week]
  properties:
    date: {type: string, format: date}
    weekday: {type: string}
    iso_week: {type: integer}
    days: {type: integer, description: For difference.}
