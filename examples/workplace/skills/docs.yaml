- name: search_files
  description: Finds documents, slides and spreadsheets on the shared drive by title, content or owner.
  constraints:
    - For company policies, use search_knowledge_base.
  input_schema:
    type: object
    properties:
      query: {type: string, description: Words in the title or text.}
      type: {type: string, enum: [document, slides, spreadsheet, pdf], description: Kind of file.}
    required: [query]
  tags: [docs]
  read_only: true
  idempotent: true

- name: create_document
  description: Creates a document, spreadsheet or slide deck, blank or from a template.
  input_schema:
    type: object
    properties:
      title: {type: string, description: Title of the file.}
      type: {type: string, enum: [document, slides, spreadsheet], description: Kind of file.}
      template: {type: string, description: Name of a template.}
    required: [title]
  tags: [docs]

- name: summarize_document
  description: Reads a document or PDF and returns its main points.
  input_schema:
    type: object
    properties:
      file_id: {type: string, description: The file to read.}
      max_words: {type: integer, default: 200, description: Length of the summary.}
    required: [file_id]
  tags: [docs]
  read_only: true
  idempotent: true

- name: share_document
  description: Gives people view, comment or edit access to a file that the user owns.
  constraints:
    - Sharing outside the company is blocked for files labelled confidential.
  dependencies: [search_files]
  input_schema:
    type: object
    properties:
      file_id: {type: string, description: The file to share.}
      people: {type: array, items: {type: string, format: email}, description: Who gets access.}
      role: {type: string, enum: [viewer, commenter, editor], description: What they may do.}
    required: [file_id, people, role]
  tags: [docs]
  idempotent: true

- name: request_document_access
  description: Asks a file's owner to give the user access to it.
  scenarios:
    - Someone else owns the file and the user cannot open or edit it.
  input_schema:
    type: object
    properties:
      url: {type: string, description: Link to the file.}
      role: {type: string, enum: [viewer, commenter, editor], description: Access wanted.}
      reason: {type: string, description: Note to the owner.}
    required: [url]
  tags: [docs]
  idempotent: true

- name: export_document
  description: Exports a file in another format.
  input_schema:
    type: object
    properties:
      file_id: {type: string, description: The file to export.}
      format: {type: string, enum: [pdf, docx, xlsx, pptx, csv], description: Format wanted.}
    required: [file_id, format]
  tags: [docs]
  read_only: true
  idempotent: true

- name: restore_document_version
  description: Reverts a document to an earlier version from its history.
  scenarios:
    - The file still exists, but its content was changed by mistake.
  input_schema:
    type: object
    properties:
      file_id: {type: string, description: The file to revert.}
      as_of: {type: string, format: date-time, description: Restore the last version saved before this time.}
    required: [file_id, as_of]
  tags: [docs]

- name: recover_deleted_file
  description: Brings back a file or folder deleted from the drive in the last 90 days.
  input_schema:
    type: object
    properties:
      name: {type: string, description: "Name of the file or folder, or part of it."}
    required: [name]
  tags: [docs]
  idempotent: true

- name: request_signature
  description: Sends a document out for electronic signature and tracks who has signed.
  constraints:
    - Does not apply the Shanghai company seal; use apply_company_seal.
  input_schema:
    type: object
    properties:
      file_id: {type: string, description: The document to sign.}
      signers: {type: array, items: {type: string, format: email}, description: "Signers, in order."}
    required: [file_id, signers]
  tags: [docs]

- name: query_spreadsheet
  description: Answers a question from the data in a spreadsheet, with filters, totals and lookups.
  input_schema:
    type: object
    properties:
      file_id: {type: string, description: The spreadsheet.}
      question: {type: string, description: What to work out from it.}
      sheet: {type: string, description: Tab name.}
    required: [file_id, question]
  tags: [docs]
  read_only: true
  idempotent: true
