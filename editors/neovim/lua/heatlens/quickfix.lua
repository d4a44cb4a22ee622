-- Fills the quickfix list with the hottest code.
local server = require("heatlens.server")
local status = require("heatlens.status")

local M = {}

---@param location lsp.Location
---@param text string
---@return vim.quickfix.entry
local function entry(location, text)
  local line = location.range.start.line + 1
  return { filename = vim.uri_to_fname(location.uri), lnum = line, text = text }
end

---@param title string
---@param limit? integer
---@param entries_of fun(hottest: heatlens.Hottest): vim.quickfix.entry[]
local function list(title, limit, entries_of)
  local params = { folder = status.folder_uri(), limit = limit or 50 }
  server.request("heatlens/hottest", params, function(hottest)
    local entries = entries_of(hottest)
    if #entries == 0 then
      return server.fail("no sampled code has its source here")
    end
    vim.fn.setqflist({}, " ", { title = title, items = entries })
    vim.cmd("botright copen")
  end)
end

---@param limit? integer
function M.lines(limit)
  list("Hottest lines", limit, function(hottest)
    return vim.tbl_map(function(line)
      local parts = line.parts
      local cost = parts and parts.own .. " + " .. parts.library .. " in libraries" or line.label
      return entry(line.location, cost .. "  " .. line.text)
    end, hottest.lines)
  end)
end

---@param limit? integer
function M.functions(limit)
  list("Hottest functions", limit, function(hottest)
    return vim.tbl_map(function(cost)
      local text = cost.selfLabel .. " self  " .. cost.displayName
      return type(cost.location) == "table" and entry(cost.location, text) or { text = text }
    end, hottest.functions)
  end)
end

return M
