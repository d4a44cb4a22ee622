-- Keeps each buffer's marks up to date.
--
-- Hints and lenses are drawn here too. Neovim's hints have one switch for all servers, so they
-- would bring clangd's along, and its lenses miss the server's refreshes after an edit.
local marks = require("heatlens.marks")

local M = {}

---@class heatlens.Buffer
---@field client vim.lsp.Client
---@field round integer counts the refreshes; the answers to all but the last are dropped
---@field heat? heatlens.FileHeat

local buffers = {} ---@type table<integer, heatlens.Buffer>
local is_shown = true
local typing_pause_ms = 150

---@param buffer integer
---@param client vim.lsp.Client
---@return boolean
local function neovim_draws_lenses(buffer, client)
  local is_enabled = vim.lsp.codelens.is_enabled -- since 0.12
  return is_enabled ~= nil and is_enabled({ bufnr = buffer, client_id = client.id })
end

---@param buffer integer
---@param state heatlens.Buffer
local function ask(buffer, state)
  local round, tick = state.round, vim.b[buffer].changedtick
  local params = {
    textDocument = { uri = vim.uri_from_bufnr(buffer) },
    range = {
      start = { line = 0, character = 0 },
      ["end"] = { line = vim.api.nvim_buf_line_count(buffer), character = 0 },
    },
  }
  local methods = { heat = "heatlens/fileHeat", hints = "textDocument/inlayHint" }
  if not neovim_draws_lenses(buffer, state.client) then
    methods.lenses = "textDocument/codeLens"
  end
  local answers, awaited = { hints = {}, lenses = {} }, vim.tbl_count(methods)
  for key, method in pairs(methods) do
    ---@diagnostic disable-next-line: param-type-mismatch (one method is heatlens's own)
    state.client:request(method, params, function(_, result)
      answers[key], awaited = result or answers[key], awaited - 1
      local is_current = buffers[buffer] == state
        and state.round == round
        and vim.b[buffer].changedtick == tick
      if awaited == 0 and is_current and answers.heat then
        state.heat = answers.heat
        if is_shown then
          marks.draw(buffer, answers)
        end
      end
    end, buffer)
  end
end

---@param buffer integer
---@param delay_ms integer
local function refresh(buffer, delay_ms)
  local state = buffers[buffer]
  state.round = state.round + 1
  local round = state.round
  vim.defer_fn(function()
    if buffers[buffer] == state and state.round == round then
      ask(buffer, state)
    end
  end, delay_ms)
end

---@param client vim.lsp.Client
---@param buffer integer
function M.attach(client, buffer)
  client.server_capabilities.inlayHintProvider = nil
  local state = { client = client, round = 0 } ---@type heatlens.Buffer
  buffers[buffer] = state
  local function edited()
    if buffers[buffer] ~= state then
      return true
    end
    refresh(buffer, typing_pause_ms)
  end
  vim.api.nvim_buf_attach(buffer, false, {
    on_lines = edited,
    on_changedtick = edited,
    on_reload = edited,
  })
  -- A request sends the pending edits. After :saveas, Neovim would send them under the new name.
  vim.api.nvim_create_autocmd("BufFilePre", {
    buffer = buffer,
    callback = function()
      if buffers[buffer] ~= state then
        return true
      end
      ask(buffer, state)
    end,
  })
  refresh(buffer, 0)
end

---@param client vim.lsp.Client
---@param buffer integer
function M.detach(client, buffer)
  -- On a restart, the new server may attach first.
  if buffers[buffer] and buffers[buffer].client == client then
    buffers[buffer] = nil
    marks.clear(buffer)
  end
end

---@param client_id integer
---@param uri? string nil for every file
function M.changed(client_id, uri)
  for buffer, state in pairs(buffers) do
    if state.client.id == client_id and (not uri or uri == vim.uri_from_bufnr(buffer)) then
      refresh(buffer, 0)
    end
  end
end

function M.toggle()
  is_shown = not is_shown
  for buffer in pairs(buffers) do
    marks.clear(buffer)
    refresh(buffer, 0)
  end
end

---@param buffer integer
---@return heatlens.FileHeat?
function M.of(buffer)
  return buffers[buffer] and buffers[buffer].heat
end

return M
