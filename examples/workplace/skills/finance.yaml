- name: submit_expense
  description: Files a claim to reimburse an employee for a work cost paid out of their own pocket.
  constraints:
    - A receipt is required above 25 USD.
    - Not for bills from suppliers; use submit_invoice.
  input_schema:
    type: object
    properties:
      amount: {type: number, description: Amount paid.}
      currency: {type: string, description: "ISO 4217 code, such as USD."}
      category: {type: string, enum: [meals, transport, lodging, supplies, training, other], description: Kind of cost.}
      date: {type: string, format: date, description: Day of purchase.}
      receipt_file_id: {type: string, description: Photo or PDF of the receipt.}
    required: [amount, currency, category, date]
  tags: [finance]

- name: submit_invoice
  description: Sends a supplier's invoice to accounts payable so that the company pays it.
  constraints:
    - Not for money that an employee paid; use submit_expense.
  input_schema:
    type: object
    properties:
      vendor: {type: string, description: Supplier name or ID.}
      invoice_number: {type: string, description: Number on the invoice.}
      amount: {type: number, description: Total due.}
      file_id: {type: string, description: The invoice PDF.}
      purchase_order: {type: string, description: Matching PO number.}
    required: [vendor, invoice_number, amount, file_id]
  tags: [finance]

- name: get_expense_status
  description: Shows where the user's expense claims stand and when they will be paid back.
  input_schema:
    type: object
    properties:
      claim_id: {type: string, description: One claim. Leave out for all open claims.}
  tags: [finance]
  read_only: true
  idempotent: true

- name: get_invoice_status
  description: Shows whether a supplier's invoice has been approved, scheduled or paid.
  input_schema:
    type: object
    properties:
      vendor: {type: string, description: Supplier name or ID.}
      invoice_number: {type: string, description: Number on the invoice.}
  tags: [finance]
  read_only: true
  idempotent: true

- name: approve_expense
  description: Lets a manager approve or reject an expense claim from their team.
  input_schema:
    type: object
    properties:
      claim_id: {type: string, description: The claim.}
      decision: {type: string, enum: [approve, reject], description: The manager's decision.}
      comment: {type: string, description: Shown to the employee.}
    required: [claim_id, decision]
  tags: [finance]
  idempotent: true

- name: create_purchase_order
  description: Raises a purchase order for goods or services before the money is committed.
  scenarios:
    - A supplier has quoted and the team is ready to order.
  constraints:
    - The supplier must already exist; add new ones with register_vendor.
  input_schema:
    type: object
    properties:
      vendor: {type: string, description: A registered supplier.}
      description: {type: string, description: What is being bought.}
      amount: {type: number, description: Total before tax.}
      cost_center: {type: string, description: Cost center to charge.}
    required: [vendor, description, amount, cost_center]
  tags: [finance]

- name: register_vendor
  description: Adds a new supplier to the finance system and starts its tax and bank checks.
  input_schema:
    type: object
    properties:
      legal_name: {type: string, description: Registered company name.}
      contact_email: {type: string, format: email, description: Where to send the onboarding form.}
      country: {type: string, description: Country of registration.}
    required: [legal_name, contact_email, country]
  tags: [finance]

- name: get_budget_report
  description: Compares budget with actual spending for a cost center.
  input_schema:
    type: object
    properties:
      cost_center: {type: string, description: Cost center code or team name.}
      period: {type: string, description: "Month, quarter or year, such as 2025-Q3."}
    required: [cost_center]
  tags: [finance]
  read_only: true
  idempotent: true

- name: convert_currency
  description: Converts an amount between currencies at the company's official exchange rate.
  input_schema:
    type: object
    properties:
      amount: {type: number, description: Amount to convert.}
      from_currency: {type: string, description: ISO 4217 code.}
      to_currency: {type: string, description: ISO 4217 code.}
      date: {type: string, format: date, description: Day of the rate. Defaults to today.}
    required: [amount, from_currency, to_currency]
  tags: [finance]
  read_only: true
  idempotent: true

- name: freeze_corporate_card
  description: Blocks the user's corporate card at once and optionally orders a new one.
  input_schema:
    type: object
    properties:
      reason: {type: string, enum: [lost, stolen, fraud, temporary], description: Why it is being blocked.}
      replace: {type: boolean, description: Send a replacement card.}
    required: [reason]
  tags: [finance]
  idempotent: true

- name: change_card_limit
  description: Requests a higher or lower spending limit on a corporate card.
  input_schema:
    type: object
    properties:
      new_limit: {type: number, description: Monthly limit wanted.}
      reason: {type: string, description: Business reason.}
      until: {type: string, format: date, description: "End date, for a temporary change."}
    required: [new_limit, reason]
  tags: [finance]
