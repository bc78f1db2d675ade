- name: get_account_overview
  description: "Shows a customer account: owner, plan, annual revenue, health score and recent activity."
  scenarios:
    - Preparing for a customer call or a quarterly review.
  input_schema:
    type: object
    properties:
      account: {type: string, description: Company name or account ID.}
    required: [account]
  tags: [crm]
  read_only: true
  idempotent: true

- name: find_customer_contact
  description: Finds people at a customer or prospect, with their role, email and phone.
  input_schema:
    type: object
    properties:
      account: {type: string, description: Company name or account ID.}
      role: {type: string, description: "Job title or role, such as billing contact."}
    required: [account]
  tags: [crm]
  read_only: true
  idempotent: true

- name: create_lead
  description: Adds a new, unqualified prospect to the CRM.
  constraints:
    - Once there is a real deal with an amount, use create_opportunity.
  input_schema:
    type: object
    properties:
      email: {type: string, format: email, description: The prospect's address.}
      company: {type: string, description: Where they work.}
      source: {type: string, enum: [event, website, referral, outbound], description: How we met them.}
    required: [email]
  tags: [crm]

- name: create_opportunity
  description: Opens a deal on an existing account, with an amount and an expected close date.
  dependencies: [get_account_overview]
  input_schema:
    type: object
    properties:
      account_id: {type: string, description: The account.}
      name: {type: string, description: Name of the deal.}
      amount: {type: number, description: Expected value.}
      close_date: {type: string, format: date, description: Expected close date.}
    required: [account_id, name, amount, close_date]
  tags: [crm]

- name: update_opportunity
  description: Changes the stage, amount or close date of a deal.
  input_schema:
    type: object
    properties:
      opportunity_id: {type: string, description: The deal.}
      stage: {type: string, enum: [discovery, proposal, negotiation, closed_won, closed_lost], description: New stage.}
      amount: {type: number, description: New value.}
      close_date: {type: string, format: date, description: New close date.}
    required: [opportunity_id]
  tags: [crm]
  idempotent: true

- name: log_customer_activity
  description: Records a call, meeting or note on a customer's timeline in the CRM.
  input_schema:
    type: object
    properties:
      account_id: {type: string, description: The account.}
      type: {type: string, enum: [call, meeting, email, note], description: Kind of activity.}
      notes: {type: string, description: What happened.}
    required: [account_id, type, notes]
  tags: [crm]

- name: get_sales_forecast
  description: Reports pipeline, forecast and quota attainment for a rep, team or region.
  input_schema:
    type: object
    properties:
      scope: {type: string, description: "Rep, team or region. Defaults to the user."}
      quarter: {type: string, description: "Quarter, such as 2025-Q3."}
  tags: [crm]
  read_only: true
  idempotent: true

- name: create_quote
  description: Builds a priced quote for a deal from the current price book.
  constraints:
    - Discounts above 20% go to the deal desk for approval.
  input_schema:
    type: object
    properties:
      opportunity_id: {type: string, description: The deal.}
      items: {type: array, items: {type: string}, description: Products with quantities.}
      discount_percent: {type: number, description: Discount on the list price.}
    required: [opportunity_id, items]
  tags: [crm]

- name: list_renewals
  description: Lists customer contracts that are coming up for renewal.
  input_schema:
    type: object
    properties:
      within_days: {type: integer, default: 90, description: How far ahead to look.}
      owner: {type: string, description: Account owner. Defaults to the user.}
  tags: [crm]
  read_only: true
  idempotent: true

- name: list_support_cases
  description: Lists the support cases that a customer has raised with us.
  input_schema:
    type: object
    properties:
      account: {type: string, description: Company name or account ID.}
      status: {type: string, enum: [open, escalated, closed, all], description: Which cases to show.}
    required: [account]
  tags: [crm]
  read_only: true
  idempotent: true
