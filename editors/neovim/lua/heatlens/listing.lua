-- Opens what the server shows: a source in the current window, a listing in a window of its own.
local M = {}

---@return integer? window
local function listing_window()
  return vim.iter(vim.api.nvim_tabpage_list_wins(0)):find(function(window)
    return vim.b[vim.api.nvim_win_get_buf(window)].is_heatlens_listing
  end)
end

---@param path string
local function open_listing(path)
  local window = listing_window()
  if window then
    vim.api.nvim_set_current_win(window)
  else
    vim.cmd("botright split")
  end
  -- :view reads the file again, in case the server has rewritten it.
  vim.cmd("silent noswapfile view " .. vim.fn.fnameescape(path))
  vim.b.is_heatlens_listing = true
  vim.cmd("setlocal nowrap nospell nonumber nobuflisted nomodifiable autoread bufhidden=wipe")
end

---@param params lsp.ShowDocumentParams
---@return boolean success
function M.show(params)
  local path = vim.uri_to_fname(params.uri)
  if not vim.endswith(path, ".txt") then
    local location = { uri = params.uri, range = params.selection }
    return vim.lsp.util.show_document(location, "utf-8", { reuse_win = true })
  end
  open_listing(path)
  vim.fn.cursor(params.selection and params.selection.start.line + 1 or 1, 1)
  return true
end

return M
