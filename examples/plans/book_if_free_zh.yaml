request: 如果明天上午有空，就订一个小时的设计评审。
steps:
  - {id: busy, skill: get_today_meetings, arguments: {date: 明天}, retries: 2}
  - id: free
    skill: check_availability
    arguments: {start: "09:00", end: "12:00"}
    inputs: {meetings: busy.meetings}
  - id: book
    skill: create_meeting
    when: free.available
    arguments: {title: 设计评审}
    inputs: {date: busy.date, start: "free.slots[0].start"}
