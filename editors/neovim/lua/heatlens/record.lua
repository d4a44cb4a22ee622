-- Runs `heatlens record` in a terminal, and then shows what it recorded.
local server = require("heatlens.server")
local status = require("heatlens.status")

local M = {}

---What may stand before the program. Each is a flag of `heatlens record` too.
M.kinds = { "branches", "counts" }

---@param path string
---@return integer? inode a new recording takes the place of the old one by renaming
local function identity_of(path)
  local stat = vim.uv.fs_stat(path)
  return stat and stat.ino
end

---@param words string[] a kind or none, then the program and its arguments
function M.start(words)
  local kind = vim.list_contains(M.kinds, words[1]) and table.remove(words, 1) or nil
  local program = server.program()
  if #words == 0 then
    return server.notify("name the program to record", vim.log.levels.WARN)
  elseif not program or vim.fn.executable(program) == 0 then
    return server.fail("the server's program was not found")
  end

  -- The terminal's buffer has no server and lies in no folder, so both are noted first.
  local client, folder = server.client(), status.folder_uri()
  local root = folder and vim.uri_to_fname(folder) or vim.fn.getcwd()
  local profile = vim.fs.joinpath(root, kind == "branches" and "profile.afdo" or "perf.data")
  local before = identity_of(profile)
  local function show()
    if identity_of(profile) == before then
      return server.notify("no recording was made. The terminal says why", vim.log.levels.ERROR)
    elseif client then
      local options = { folder = folder, profile = profile, event = vim.NIL, base = "previous" }
      server.execute("setOptions", options, nil, client)
    end
  end

  local flags = kind and { "-o", profile, "--" .. kind } or { "-o", profile }
  local command = vim.iter({ program, "record", flags, "--", words }):flatten():totable()
  vim.cmd("botright 15new")
  vim.fn.jobstart(command, { term = true, on_exit = show })
  -- On its last line, a terminal's window follows the output.
  vim.cmd("normal! G")
end

return M
