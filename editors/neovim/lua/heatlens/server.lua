-- Sends requests to the heatlens server, and never to the others on a buffer.
local M = {}

---@param message string
---@param level? integer
function M.notify(message, level)
  vim.notify("heatlens: " .. message, level)
end

---For what :checkhealth can explain.
---@param message string
function M.fail(message)
  M.notify(message .. ". See :checkhealth heatlens", vim.log.levels.ERROR)
end

---@return string? program nil if the configuration starts the server with a function
function M.program()
  local command = vim.lsp.config.heatlens.cmd
  return type(command) == "table" and command[1] or nil
end

---The buffer's server, or any that runs: a listing or the quickfix window has none of its own.
---@return vim.lsp.Client?
function M.client()
  return vim.lsp.get_clients({ name = "heatlens", bufnr = 0 })[1]
    or vim.lsp.get_clients({ name = "heatlens" })[1]
end

---Shows a failure to the user.
---@param method string
---@param params table
---@param on_result? fun(result: any)
---@param client? vim.lsp.Client by default that of the current buffer
function M.request(method, params, on_result, client)
  client = client or M.client()
  if not client then
    return M.fail("the server is not running")
  end
  ---@diagnostic disable-next-line: param-type-mismatch (the method may be one of heatlens's own)
  client:request(method, params, function(failure, result)
    if failure then
      M.notify(failure.message, vim.log.levels.ERROR)
    elseif on_result then
      on_result(result)
    end
  end)
end

---@param command string without its "heatlens."
---@param argument table
---@param on_result? fun(result: any)
---@param client? vim.lsp.Client
function M.execute(command, argument, on_result, client)
  M.request("workspace/executeCommand", {
    command = "heatlens." .. command,
    arguments = { next(argument) and argument or vim.empty_dict() },
  }, on_result, client)
end

return M
