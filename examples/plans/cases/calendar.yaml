# A free morning.
- plan: ../book_if_free.yaml
  results:
    get_today_meetings: &nothing {date: "2027-03-01", meetings: []}
    create_meeting: &booked {id: a1, title: Design review, date: "2027-03-01", start: "09:00", end: "10:00", attendees: []}
  expected: {calls: [get_today_meetings, check_availability, create_meeting]}

# A busy one.
- plan: ../book_if_free.yaml
  results:
    get_today_meetings:
      date: "2027-03-01"
      meetings: [{title: Workshop, date: "2027-03-01", start: "09:00", end: "12:00"}]
  expected: {check: "skipped == ['book']"}

# The calendar is down once.
- plan: ../book_if_free.yaml
  results:
    get_today_meetings: [{error: UNREACHABLE}, *nothing]
    create_meeting: *booked
  expected: {check: "data.book.id == 'a1'"}

# Someone else took the time.
- plan: ../book_if_free.yaml
  results: {get_today_meetings: *nothing, create_meeting: {error: TIME_TAKEN}}
  expected: {status: error, code: TIME_TAKEN}

# The booking times out, and a person finds that it went through.
- plan: ../book_if_free.yaml
  results: {get_today_meetings: *nothing, create_meeting: {error: TIMEOUT}}
  replies: [{action: done}]
  expected: {calls: [get_today_meetings, check_availability, create_meeting]}
