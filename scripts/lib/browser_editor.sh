# shellcheck shell=bash
# Finds or installs VS Code, as code-server, and a browser for it. Needs scripts/lib/packages.sh.

code_server_version=4.114

require_code_server() {
  command -v code-server >/dev/null && return 0
  local name=code-server-$code_server_version
  local folder=$HEATLENS_TOOLCHAINS/$name
  require_conda "$name" "code-server=$code_server_version" || return 1
  # Its launcher needs the Node.js that came with it, and nothing else here should get that one.
  mkdir -p "$folder/launcher"
  printf '#!/usr/bin/env bash\nPATH=%q:"%s" exec code-server "$@"\n' "$folder/bin" "\$PATH" \
    >"$folder/launcher/code-server"
  chmod +x "$folder/launcher/code-server"
  PATH=$folder/launcher:$PATH
}

require_chromium() {
  command -v chromium >/dev/null || require_packages chromium fonts-dejavu-core fonts-liberation
  command -v chromium >/dev/null
}
