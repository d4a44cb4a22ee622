# shellcheck shell=bash
# Finds or installs the editors that scripts/test-editors drives. Needs scripts/lib/packages.sh.

# Debian 12 has no Helix, and its Neovim is too old.
conda_editors=(nvim=0.12 helix=25.07)

has_neovim() {
  nvim --clean --headless -c 'if has("nvim-0.11") | quit | else | cquit | endif' &>/dev/null
}

# Older ones show the hover of one server only.
has_helix() {
  [[ $(hx --version 2>/dev/null) =~ ^helix\ ([0-9]+)\.([0-9]+) ]] &&
    ((10#${BASH_REMATCH[1]}${BASH_REMATCH[2]} >= 2507))
}

has_emacs() {
  emacs --batch --eval "(progn (package-initialize) (require 'lsp-mode))" &>/dev/null
}

require_conda_editors() {
  has_neovim && has_helix && return 0
  local folder
  folder=editors$(printf -- -%s "${conda_editors[@]/=/-}")
  require_conda "$folder" "${conda_editors[@]}" || return 1
  PATH=$HEATLENS_TOOLCHAINS/$folder/bin:$PATH
}

require_emacs() {
  has_emacs && return 0
  local packages=(elpa-lsp-mode)
  # emacs-nox would take the place of another build of Emacs.
  command -v emacs >/dev/null || packages+=(emacs-nox)
  require_packages "${packages[@]}"
}
