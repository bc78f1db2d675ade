name: check_availability
version: 1.0.0
description: Find the free time between a day's meetings, and say whether another meeting fits.
examples: [am I free tomorrow morning?, is there a free hour this afternoon?, 明天上午有空吗？]
tags: [calendar]
dependencies: [get_today_meetings]
read_only: true
inputs:
  - name: meetings
    type: array
    required: true
    description: As get_today_meetings gives them.
    items: {type: object, required: [start, end], properties: {start: {type: string}, end: {type: string}}}
  - {name: start, type: string, default: "09:00", description: "The earliest time, as HH:MM."}
  - {name: end, type: string, default: "18:00", description: "The latest time, as HH:MM."}
  - {name: minutes, type: integer, default: 60, minimum: 1, description: How much free time is needed.}
outputs:
  type: object
  required: [available, slots]
  properties:
    available: {type: boolean}
    slots:
      type: array
      description: The free stretches that are long enough.
      items: {type: object, required: [start, end]}
