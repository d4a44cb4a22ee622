-- Remembers each server's last status.
local M = {}

local statuses = {} ---@type table<integer, heatlens.Status>

---@param client_id integer
---@param status heatlens.Status
function M.changed(client_id, status)
  statuses[client_id] = status
  vim.cmd.redrawstatus({ bang = true })
end

---@param client vim.lsp.Client
---@return heatlens.Folder[]
function M.folders(client)
  return statuses[client.id] and statuses[client.id].folders or {}
end

---The innermost folder that holds the current buffer, or the only one.
---@return heatlens.Folder?
function M.folder()
  local client = vim.lsp.get_clients({ name = "heatlens", bufnr = 0 })[1]
  local folders = client and M.folders(client) or {}
  local best = #folders == 1 and folders[1] or nil
  for _, folder in ipairs(folders) do
    local holds = vim.fs.relpath(vim.uri_to_fname(folder.uri), vim.api.nvim_buf_get_name(0))
    if holds and (not best or #folder.uri > #best.uri) then
      best = folder
    end
  end
  return best
end

---@return string? uri as the server's requests take it
function M.folder_uri()
  local folder = M.folder()
  return folder and folder.uri
end

---What makes the counts differ from those of the profile on disk.
---@param folder heatlens.Folder
---@return string[]
function M.views(folder)
  local views = {}
  if folder.pin then
    table.insert(views, "pinned " .. folder.pin.label)
  end
  if folder.reaggregation then
    table.insert(views, "re-aggregated: " .. folder.reaggregation.label)
  end
  if folder.comparison then
    local base = vim.fs.basename(folder.comparison.base)
    table.insert(views, "against " .. base .. ": " .. folder.comparison.label)
  end
  return views
end

---For a status line, as in %{v:lua.require'heatlens.status'.line()}.
---@return string
function M.line()
  local folder = M.folder()
  if not folder or folder.state == "noProfile" then
    return ""
  end
  local subject = "heatlens: " .. folder.state
  if folder.state == "ready" then
    subject = vim.fs.basename(folder.profile.path --[[@as string]])
  elseif folder.state == "error" and folder.culprit then
    subject = "heatlens: error in " .. vim.fs.basename(folder.culprit.path)
  end
  return table.concat({ subject, unpack(M.views(folder)) }, " · ")
end

return M
