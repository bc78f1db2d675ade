- name: get_leave_balance
  description: Shows how many vacation, sick and personal days the user has left this year.
  input_schema:
    type: object
    properties:
      leave_type: {type: string, enum: [vacation, sick, personal], description: Leave out for all types.}
  tags: [hr]
  read_only: true
  idempotent: true

- name: request_time_off
  description: Submits a request for planned leave to the user's manager.
  constraints:
    - For illness, use report_sick_leave.
  dependencies: [get_leave_balance]
  input_schema:
    type: object
    properties:
      start_date: {type: string, format: date, description: First day off.}
      end_date: {type: string, format: date, description: Last day off.}
      leave_type: {type: string, enum: [vacation, personal, parental, unpaid], description: Kind of leave.}
      half_day: {type: boolean, description: Take only half of the day.}
    required: [start_date, end_date]
  tags: [hr]

- name: report_sick_leave
  description: Records a sick day and tells the user's manager. No approval is needed.
  constraints:
    - More than three days in a row needs a doctor's note.
  input_schema:
    type: object
    properties:
      date: {type: string, format: date, description: First day of illness.}
      expected_days: {type: integer, default: 1, description: How long the user expects to be out.}
    required: [date]
  tags: [hr]

- name: cancel_time_off
  description: Withdraws a pending or approved leave request and returns the days to the balance.
  input_schema:
    type: object
    properties:
      start_date: {type: string, format: date, description: First day of the leave to withdraw.}
    required: [start_date]
  tags: [hr]
  idempotent: true

- name: approve_time_off
  description: Lets a manager approve or reject a direct report's leave request.
  input_schema:
    type: object
    properties:
      request_id: {type: string, description: The leave request.}
      decision: {type: string, enum: [approve, reject], description: The manager's decision.}
      comment: {type: string, description: Shown to the employee.}
    required: [request_id, decision]
  tags: [hr]
  idempotent: true

- name: get_payslip
  description: Fetches the user's payslip for a month, with gross pay, deductions and net pay.
  input_schema:
    type: object
    properties:
      month: {type: string, description: Month as YYYY-MM. Defaults to the latest.}
  tags: [hr]
  read_only: true
  idempotent: true

- name: get_tax_form
  description: Downloads the user's year-end tax statement, such as a W-2 or P60.
  input_schema:
    type: object
    properties:
      year: {type: integer, description: Tax year.}
    required: [year]
  tags: [hr]
  read_only: true
  idempotent: true

- name: update_personal_details
  description: Changes the user's home address, phone number, bank account or emergency contact in the HR system.
  input_schema:
    type: object
    properties:
      field: {type: string, enum: [address, phone, bank_account, emergency_contact, preferred_name], description: What to change.}
      value: {type: string, description: The new value.}
    required: [field, value]
  tags: [hr]
  idempotent: true

- name: request_employment_letter
  description: Requests an official letter confirming the user's job title, start date and, optionally, salary.
  scenarios:
    - A bank, landlord or consulate asks for evidence of employment.
  input_schema:
    type: object
    properties:
      purpose: {type: string, enum: [visa, mortgage, rental, other], description: What the letter is for.}
      include_salary: {type: boolean, description: State the salary in the letter.}
    required: [purpose]
  tags: [hr]

- name: lookup_employee
  description: "Looks up a colleague in the staff directory: title, team, office, email and phone."
  constraints:
    - Employees only. For people at customers, use find_customer_contact.
  input_schema:
    type: object
    properties:
      query: {type: string, description: "Name, address, job title or team."}
    required: [query]
  tags: [hr]
  read_only: true
  idempotent: true

- name: get_org_chart
  description: "Shows reporting lines: who someone reports to and who reports to them."
  input_schema:
    type: object
    properties:
      person: {type: string, description: Email address. Defaults to the user.}
      levels: {type: integer, default: 1, description: How many levels up and down to show.}
  tags: [hr]
  read_only: true
  idempotent: true

- name: update_benefits
  description: Enrolls the user in health, dental, vision or retirement plans, or changes their coverage.
  constraints:
    - Health plans change only during open enrollment or within 30 days of a life event.
  input_schema:
    type: object
    properties:
      plan: {type: string, enum: [health, dental, vision, retirement], description: The plan to change.}
      change: {type: string, description: The change wanted.}
    required: [plan, change]
  tags: [hr]

- name: refer_candidate
  description: Submits an employee referral for an open position.
  input_schema:
    type: object
    properties:
      candidate_email: {type: string, format: email, description: The candidate's address.}
      job: {type: string, description: Job title or requisition ID.}
      note: {type: string, description: Why they would be a good fit.}
    required: [candidate_email, job]
  tags: [hr]

- name: list_public_holidays
  description: Lists the public holidays and company closure days for an office.
  input_schema:
    type: object
    properties:
      office: {type: string, description: Office or country. Defaults to the user's.}
      year: {type: integer, description: Defaults to this year.}
  tags: [hr]
  read_only: true
  idempotent: true
