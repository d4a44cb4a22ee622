-- Draws the server's answers in a buffer.
local M = {}

---@class heatlens.Answers
---@field heat heatlens.FileHeat
---@field hints lsp.InlayHint[]
---@field lenses lsp.CodeLens[]

local namespace = vim.api.nvim_create_namespace("heatlens")
local bars = { "▏", "▎", "▍", "▌", "▊" }
local trends = {
  slower = { sign = "▲", group = "HeatlensHotter" },
  faster = { sign = "▼", group = "HeatlensCooler" },
}
-- Under the signs of diagnostics, where the column has room for only one.
local sign_priority = 7

require("heatlens.colours").define()

---@alias heatlens.Marks table<integer, vim.api.keyset.set_extmark>

---@param marks heatlens.Marks
---@param row integer
---@return vim.api.keyset.set_extmark
local function mark_at(marks, row)
  marks[row] = marks[row] or {}
  return marks[row]
end

---@param marks heatlens.Marks
---@param row integer
---@param text string
---@param group? string by default that of the row's sign
local function append(marks, row, text, group)
  local mark = mark_at(marks, row)
  mark.virt_text = mark.virt_text or {}
  table.insert(mark.virt_text, { " " .. text, group or mark.sign_hl_group or "HeatlensLevel1" })
end

---@param marks heatlens.Marks
---@param answers heatlens.Answers
local function add_heat(marks, answers)
  local changed = {} ---@type table<integer, string?>
  local waits = {} ---@type table<integer, string?>
  for _, mark in ipairs(answers.heat.marks) do
    local trend = trends[mark.trend]
    waits[mark.line] = mark.waits
    marks[mark.line] = {
      sign_text = trend and trend.sign or bars[mark.level],
      sign_hl_group = trend and trend.group or "HeatlensLevel" .. mark.level,
    }
    if mark.change then
      append(marks, mark.line, mark.change)
      changed[mark.line] = mark.count
    end
  end
  for _, hint in ipairs(answers.hints) do
    local row, label = hint.position.line, hint.label --[[@as string]]
    -- A change holds the count.
    if label ~= changed[row] then
      append(marks, row, label, vim.trim(label) == waits[row] and "HeatlensWaiting" or nil)
    end
  end
  for _, mark in ipairs(answers.heat.marks) do
    if mark.calls then
      append(marks, mark.line, mark.calls, "HeatlensLevel1")
    end
  end
end

---@param marks heatlens.Marks
---@param lenses lsp.CodeLens[]
local function add_lenses(marks, lenses)
  for _, lens in ipairs(lenses) do
    local row = lens.range.start.line
    local mark = mark_at(marks, row)
    local before = mark.virt_lines and " | " or (" "):rep(vim.fn.indent(row + 1))
    mark.virt_lines = mark.virt_lines or { {} }
    mark.virt_lines_above = true
    table.insert(mark.virt_lines[1], { before .. lens.command.title, "HeatlensLens" })
  end
end

---@param buffer integer
function M.clear(buffer)
  vim.api.nvim_buf_clear_namespace(buffer, namespace, 0, -1)
end

---@param buffer integer
---@param answers heatlens.Answers about the buffer's present text
function M.draw(buffer, answers)
  local marks = {} ---@type heatlens.Marks
  add_heat(marks, answers)
  vim.api.nvim_buf_call(buffer, function()
    add_lenses(marks, answers.lenses)
  end)
  M.clear(buffer)
  local rows = vim.api.nvim_buf_line_count(buffer)
  for row, mark in pairs(marks) do
    if row < rows then
      mark.priority, mark.hl_mode = sign_priority, "combine"
      vim.api.nvim_buf_set_extmark(buffer, namespace, row, 0, mark)
    end
  end
end

return M
