name: get_today_meetings
version: 1.0.0
description: List the meetings in the calendar today, or on another day.
examples: [what is on my calendar today?, which meetings do I have tomorrow?, 我明天有哪些会议？]
tags: [calendar]
read_only: true
inputs:
  - {name: date, type: string, format: date, description: The default is today.}
outputs:
  type: object
  required: [date, meetings]
  properties:
    date: {type: string, format: date}
    meetings:
      type: array
      items: {type: object, required: [title, date, start, end]}
