-- Opens what the server shows: a source in the current window, a listing in a window of its own.
local M = {}

---@return integer? window
local function listing_window()
  return vim.iter(vim.api.nvim_tabpage_list_wins(0)):find(function(window)
    return vim.b[vim.api.nvim_win_get_buf(window)].is_heatlens_listing
  end)
end

---Opens the link under the cursor, or else the next on its line, in the window of the source.
local function follow_link()
  local line, column = vim.api.nvim_get_current_line(), vim.fn.col(".")
  for uri, number, after in line:gmatch("%]%(<?(file:[^#>)]+)#?L?(%d*)>?%)()") do
    if after > column then
      local start = { line = math.max((tonumber(number) or 1) - 1, 0), character = 0 }
      vim.cmd.wincmd("p")
      return M.show({ uri = uri, selection = { start = start, ["end"] = start } })
    end
  end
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
  vim.cmd("setlocal nospell nonumber nobuflisted nomodifiable autoread bufhidden=wipe")
  if vim.endswith(path, ".md") then
    vim.cmd("setlocal wrap linebreak breakindent")
    vim.keymap.set("n", "<CR>", follow_link, { buffer = true, desc = "Open the link" })
  else
    vim.cmd("setlocal nowrap")
  end
end

---@param params lsp.ShowDocumentParams
---@return boolean success
function M.show(params)
  local path = vim.uri_to_fname(params.uri)
  if not vim.endswith(path, ".txt") and not vim.endswith(path, ".md") then
    local location = { uri = params.uri, range = params.selection }
    return vim.lsp.util.show_document(location, "utf-8", { reuse_win = true })
  end
  open_listing(path)
  vim.fn.cursor(params.selection and params.selection.start.line + 1 or 1, 1)
  return true
end

return M
