-- :checkhealth heatlens
local server = require("heatlens.server")
local status = require("heatlens.status")

local M = {}

local health = vim.health

local function check_program()
  local program = server.program()
  if program then
    if vim.fn.executable(program) == 0 then
      local fix = 'Put it on PATH, or call vim.lsp.config("heatlens", { cmd = { PATH } }).'
      return health.error(program .. " was not found.", fix)
    end
    local run = vim.system({ program, "--version" }, { text = true }):wait()
    if run.code ~= 0 then
      return health.error(program .. " does not start: " .. vim.trim(run.stderr))
    end
    health.ok(vim.trim(run.stdout) .. " at " .. vim.fn.exepath(program))
  end
  if #vim.lsp.get_clients({ name = "heatlens" }) == 0 then
    local fix = 'Call vim.lsp.enable("heatlens"), and open a C or C++ file.'
    health.warn("The server is not running.", fix)
  end
end

---@param problems heatlens.Problem[]
local function report(problems)
  for _, problem in ipairs(problems) do
    if problem.severity == "info" then
      health.info(problem.message .. " " .. problem.fix)
    else
      (problem.severity == "error" and health.error or health.warn)(problem.message, problem.fix)
    end
  end
end

---@param name string
---@param choice heatlens.Choice
local function report_choice(name, choice)
  local is_missing = type(choice.path) ~= "string"
  health.info(
    name .. ": " .. (is_missing and "none" or choice.path .. " (" .. choice.origin .. ")")
  )
end

---@param folder heatlens.Folder
local function check_folder(folder)
  health.start(vim.uri_to_fname(folder.uri))
  if folder.summary then
    health.ok(folder.summary.description)
  elseif folder.state == "loading" then
    health.info("The profile is being read.")
  end
  report_choice("Profile", folder.profile)
  report_choice("Binary", folder.binary)
  report_choice("Compile database", folder.compileCommandsDir)
  for _, view in ipairs(status.views(folder)) do
    health.info(view)
  end
  report(folder.problems)
end

---@param buffer integer
---@param reported table<string, boolean> by message
local function check_buffer(buffer, reported)
  local heat = require("heatlens.heat").of(buffer)
  local problems = vim.tbl_filter(function(problem)
    return not reported[problem.message]
  end, heat and heat.problems or {})
  if #problems > 0 then
    health.start(vim.api.nvim_buf_get_name(buffer))
    report(problems)
  end
end

function M.check()
  health.start("The server")
  check_program()
  for _, client in ipairs(vim.lsp.get_clients({ name = "heatlens" })) do
    local reported = {}
    for _, folder in ipairs(status.folders(client)) do
      check_folder(folder)
      for _, problem in ipairs(folder.problems) do
        reported[problem.message] = true
      end
    end
    for buffer in vim.spairs(client.attached_buffers) do
      check_buffer(buffer, reported)
    end
  end
end

return M
