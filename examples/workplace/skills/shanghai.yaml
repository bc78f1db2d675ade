- name: issue_fapiao
  description: 为客户开具增值税发票（专票或普票），开好后将电子发票发送到客户邮箱。
  scenarios:
    - 客户已付款或按合同约定需要先票后款。
  constraints:
    - 仅适用于上海公司签订的合同。查验收到的发票请用 verify_fapiao。
  input_schema:
    type: object
    properties:
      buyer_name: {type: string, description: 购方名称（发票抬头）。}
      tax_id: {type: string, description: 购方纳税人识别号。}
      amount: {type: number, description: 含税金额，单位为元。}
      type: {type: string, enum: [special, general], description: 发票类型：special 为专票，general 为普票。}
      email: {type: string, format: email, description: 接收电子发票的邮箱。}
    required: [buyer_name, tax_id, amount, type]
  tags: [shanghai]

- name: verify_fapiao
  description: 查验收到的发票是否真实有效，并检查是否已作废、红冲或重复报销。
  input_schema:
    type: object
    properties:
      number: {type: string, description: 发票号码。}
      date: {type: string, format: date, description: 开票日期。}
      amount: {type: number, description: 价税合计，单位为元。}
    required: [number, date, amount]
  tags: [shanghai]
  read_only: true
  idempotent: true

- name: apply_company_seal
  description: 申请在合同或其他文件上加盖上海公司的公章、合同章或财务章，经法务审批后由行政用印。
  constraints:
    - 印章不得带出办公室。电子签名请用 request_signature。
  input_schema:
    type: object
    properties:
      file_id: {type: string, description: 需要用印的文件。}
      seal: {type: string, enum: [official, contract, finance], description: 印章类型：公章、合同章或财务章。}
      copies: {type: integer, default: 1, description: 用印份数。}
      reason: {type: string, description: 用印事由。}
    required: [file_id, seal, reason]
  tags: [shanghai]

- name: query_social_insurance
  description: 查询上海员工的社保（养老、医疗、失业、工伤、生育）缴费基数和缴纳记录。
  constraints:
    - 不含住房公积金。
  input_schema:
    type: object
    properties:
      month: {type: string, description: 查询月份，格式为 YYYY-MM，默认为最近一个月。}
  tags: [shanghai]
  read_only: true
  idempotent: true

- name: withdraw_housing_fund
  description: 为上海员工申请提取住房公积金，可用于租房、购房或偿还房贷。
  input_schema:
    type: object
    properties:
      purpose: {type: string, enum: [rent, purchase, mortgage], description: 提取用途：租房、购房或还贷。}
      amount: {type: number, description: 提取金额，单位为元，默认按可提取上限。}
    required: [purpose]
  tags: [shanghai]

- name: correct_attendance
  description: 漏打卡或打卡异常时，为上海办公室员工提交考勤补卡申请。
  constraints:
    - 每月最多补卡三次。
  input_schema:
    type: object
    properties:
      date: {type: string, format: date, description: 需要补卡的日期。}
      shift: {type: string, enum: [clock_in, clock_out], description: 上班卡或下班卡。}
      reason: {type: string, description: 补卡原因。}
    required: [date, shift, reason]
  tags: [shanghai]
