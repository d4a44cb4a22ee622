-- :Heatlens COMMAND [ARGUMENT]...
local quickfix = require("heatlens.quickfix")
local record = require("heatlens.record")
local server = require("heatlens.server")
local status = require("heatlens.status")

local M = {}

---@class heatlens.Command
---@field usage? string its arguments; those in brackets are optional
---@field run fun(words: string[], bang: boolean)

local settings = { "base", "binary", "compileCommandsDir", "cpu", "event", "profile" }

---@param command string
---@param argument table
---@param on_result? fun(result: any)
local function in_folder(command, argument, on_result)
  argument.folder = status.folder_uri()
  server.execute(command, argument, on_result)
end

---@param command string
---@param argument table
local function at_cursor(command, argument)
  if not require("heatlens.heat").of(vim.api.nvim_get_current_buf()) then
    return server.fail("no heat is known here")
  end
  argument.uri, argument.line = vim.uri_from_bufnr(0), vim.fn.line(".") - 1
  server.execute(command, argument)
end

---@param send fun(command: string, argument: table)
---@param command string
---@return heatlens.Command
local function plain(send, command)
  return {
    run = function()
      send(command, {})
    end,
  }
end

---@param show fun(limit?: integer)
---@return heatlens.Command
local function ranking(show)
  return {
    usage = "[N]",
    run = function(words)
      show(tonumber(words[1]))
    end,
  }
end

---@type table<string, heatlens.Command>
local commands = {
  lines = ranking(quickfix.lines),
  functions = ranking(quickfix.functions),
  contexts = plain(at_cursor, "showContexts"),
  unpin = plain(in_folder, "unpinContext"),
  evictions = plain(at_cursor, "showEvictions"),
  replay = plain(at_cursor, "replayAllocation"),
  tune = plain(at_cursor, "tuneAllocation"),
  record = { usage = "[counts|branches] PROGRAM [ARGUMENT]...", run = record.start },
  undo = plain(in_folder, "undoReaggregation"),
  reload = plain(server.execute, "reload"),
  toggle = { run = require("heatlens.heat").toggle },
}

commands.ports = {
  usage = "[CPU] [OTHER_CPU]",
  run = function(words)
    at_cursor("showInstructionTable", { cpu = words[1], compareWith = words[2] })
  end,
}

commands.reaggregate = {
  usage = "N [THRESHOLD] [FILE]",
  run = function(words, bang)
    local threshold = tonumber(words[2])
    local output = words[threshold and 3 or 2]
    in_folder("reaggregateColdContexts", {
      depth = tonumber(words[1]),
      threshold = threshold,
      output = output and vim.fs.abspath(output),
      overwrite = bang,
    }, function(result)
      local saved = result.output and ", saved as " .. result.output or ""
      server.notify(
        ("%d contexts became %d"):format(result.before.contexts, result.after.contexts) .. saved
      )
    end)
  end,
}

commands.set = {
  usage = "SETTING [VALUE]",
  run = function(words)
    local value = words[2]
    -- The server would look in the workspace folder, and completion looks in the current one.
    if value and words[1] ~= "cpu" and words[1] ~= "event" and value ~= "none" then
      value = vim.fs.abspath(value)
    end
    in_folder("setOptions", { [words[1]] = value or vim.NIL })
  end,
}

local names = vim.tbl_keys(commands)
table.sort(names)

---@param usage string
---@param words string[]
---@return boolean
local function fits(usage, words)
  if vim.endswith(usage, "...") then
    return #words > 0
  end
  local parameters = vim.split(usage, " ", { trimempty = true })
  for index, parameter in ipairs(parameters) do
    local word = words[index]
    if not word then
      return vim.startswith(parameter, "[")
    elseif parameter:match("^%[?N%]?$") and not word:match("^%d+$") then
      return false
    elseif parameter == "SETTING" and not vim.list_contains(settings, word) then
      return false
    end
  end
  return #words <= #parameters
end

---@param words string[]
---@param bang boolean
function M.run(words, bang)
  local name = table.remove(words, 1)
  local command = commands[name]
  if not command then
    server.notify("the commands are " .. table.concat(names, ", "), vim.log.levels.WARN)
  elseif not fits(command.usage or "", words) then
    local usage = (command.usage or ""):gsub("SETTING", table.concat(settings, "|"))
    server.notify(("usage: :Heatlens %s %s"):format(name, usage), vim.log.levels.WARN)
  else
    command.run(words, bang)
  end
end

---@param word string
---@param line string up to the cursor
---@return string[]
function M.complete(word, line)
  local words = vim.split(line:gsub("^.-Heatl?e?n?s?!?%s+", ""), "%s+")
  local name, position = words[1], #words - 1
  local choices = position == 0 and names
    or position == 1 and ({ set = settings, record = record.kinds })[name]
  local found = vim.tbl_filter(function(candidate)
    return vim.startswith(candidate, word)
  end, choices or {})
  local takes_file = name == "record" and position > 0
    or (name == "set" or name == "reaggregate") and position > 1
  return takes_file and vim.list_extend(found, vim.fn.getcompletion(word, "file")) or found
end

return M
