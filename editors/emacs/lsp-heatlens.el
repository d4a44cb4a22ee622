;;; lsp-heatlens.el --- Profile heat beside clangd -*- lexical-binding: t -*-

;; Version: 0.2.0
;; Package-Requires: ((emacs "28.1") (lsp-mode "8.0.0"))
;; SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

;;; Commentary:

;; Adds heatlens to lsp-mode as an add-on server, which runs beside clangd:
;;
;;   (with-eval-after-load 'lsp-mode (require 'lsp-heatlens))

;;; Code:

(require 'lsp-mode)

(defgroup lsp-heatlens nil
  "Profile heat on source lines."
  :group 'lsp-mode)

(defcustom lsp-heatlens-command '("heatlens")
  "The server and its arguments."
  :type '(repeat string)
  :risky t)

(defface lsp-heatlens-cold '((t :inherit shadow))
  "Counts of lines that are not hot.")
(defface lsp-heatlens-hot '((t :inherit warning :weight normal))
  "Counts of hot lines.")
(defface lsp-heatlens-hottest '((t :inherit error))
  "Counts of the hottest lines, and shares that grew.")
(defface lsp-heatlens-cooler '((t :foreground "dodger blue"))
  "Shares that shrank.")
(defface lsp-heatlens-waiting '((t :foreground "medium purple"))
  "The time that a line waits.")

;;;; Commands

(defun lsp-heatlens--workspace ()
  "Return this buffer's heatlens server, or nil."
  (seq-find (lambda (workspace) (eq (lsp--workspace-server-id workspace) 'heatlens))
            (lsp-workspaces)))

(defun lsp-heatlens--execute (command arguments)
  "Run COMMAND with the vector ARGUMENTS.
lsp-mode would send it to clangd too, and wait for the answers."
  (with-lsp-workspace (or (lsp-heatlens--workspace) (user-error "No heatlens runs in this buffer"))
    (lsp-request-async "workspace/executeCommand" (list :command command :arguments arguments)
                       #'ignore
                       :mode 'detached
                       :error-handler (lambda (failure)
                                        (message "heatlens: %s" (lsp-get failure :message))))))

(defun lsp-heatlens--run-action (action)
  "Run ACTION, the command of a lens or of a code action."
  (lsp-heatlens--execute (lsp-get action :command) (lsp-get action :arguments)))

(defun lsp-heatlens-reaggregate (depth &optional threshold)
  "Show the profile with its cold contexts merged into their last DEPTH frames.
With a DEPTH of 0, show it as it is on disk.  A context is cold if its total is
below THRESHOLD, the prefix argument, or else below the profile's own threshold."
  (interactive "nFrames that a cold context keeps (0 to undo): \nP")
  (lsp-heatlens--execute
   (if (zerop depth) "heatlens.undoReaggregation" "heatlens.reaggregateColdContexts")
   (vector `(:depth ,depth ,@(when (natnump threshold) (list :threshold threshold))))))

(defun lsp-heatlens--at-point (command)
  "Run COMMAND on the line at point."
  (lsp-heatlens--execute
   command (vector (list :uri (lsp--buffer-uri) :line (1- (line-number-at-pos nil t))))))

(defun lsp-heatlens-replay ()
  "Replay the register allocation of the function at point."
  (interactive)
  (lsp-heatlens--at-point "heatlens.replayAllocation"))

(defun lsp-heatlens-tune ()
  "Tune the register allocation of the function at point."
  (interactive)
  (lsp-heatlens--at-point "heatlens.tuneAllocation"))

(defun lsp-heatlens-reload ()
  "Look for the profile and the other inputs again."
  (interactive)
  (lsp-heatlens--execute "heatlens.reload" []))

(defun lsp-heatlens--show-document (_workspace params)
  "Open the listing or source that PARAMS name."
  (let ((path (lsp--uri-to-path (lsp-get params :uri)))
        (line (lsp-heatlens--line (lsp-get (lsp-get params :selection) :start)))
        (revert-without-query '("\\.\\(txt\\|md\\)\\'")))
    (find-file-other-window path)
    (pcase (file-name-extension path)
      ("txt" (view-mode) (setq truncate-lines t))
      ("md" (view-mode) (visual-line-mode)))
    (goto-char (point-min))
    (forward-line line)
    '(:success t)))

;;;; Counts at the ends of lines
;; lsp-mode 8 has no inlay hints, and later ones give them no colours.

(defvar-local lsp-heatlens--timer nil)

(defun lsp-heatlens--line (item)
  "Return the line of ITEM, from 0."
  (lsp-get item :line))

(defun lsp-heatlens--labels (heat hints)
  "Return a list of (LINE . TEXT) for the answers HEAT and HINTS, by line."
  (let ((faces (make-hash-table)) (waits (make-hash-table)) labels)
    (seq-doseq (mark (lsp-get heat :marks))
      (puthash (lsp-heatlens--line mark) (lsp-get mark :waits) waits)
      (pcase (lsp-get mark :level)
        ((or 2 3) (puthash (lsp-heatlens--line mark) 'lsp-heatlens-hot faces))
        ((or 4 5) (puthash (lsp-heatlens--line mark) 'lsp-heatlens-hottest faces))))
    (cl-flet ((add (line label face)
                   (push (cons line (propertize (concat "  " label) 'face face)) labels)))
      (seq-doseq (hint hints)
        (let ((line (lsp-heatlens--line (lsp-get hint :position)))
              (label (lsp-get hint :label)))
          (add line label (if (equal (string-trim label) (gethash line waits))
                              'lsp-heatlens-waiting
                            (gethash line faces 'lsp-heatlens-cold)))))
      (seq-doseq (mark (lsp-get heat :marks))
        (when-let ((change (lsp-get mark :change)))
          (add (lsp-heatlens--line mark) change
               (if (equal (lsp-get mark :trend) "slower")
                   'lsp-heatlens-hottest
                 'lsp-heatlens-cooler)))))
    (sort (nreverse labels) #'car-less-than-car)))

(defun lsp-heatlens--clear ()
  "Remove the counts from this buffer."
  (save-restriction
    (widen)
    (remove-overlays nil nil 'lsp-heatlens t)))

(defun lsp-heatlens--draw (labels)
  "Show LABELS, from `lsp-heatlens--labels', in place of the old ones."
  (lsp-heatlens--clear)
  (lsp-save-restriction-and-excursion
    (goto-char (point-min))
    (let ((at 0))
      (while labels
        (forward-line (- (caar labels) at))
        (setq at (caar labels))
        (let ((overlay (make-overlay (line-end-position) (line-end-position) nil t t))
              (text ""))
          (while (eql (caar labels) at)
            (setq text (concat text (cdr (pop labels)))))
          ;; At the end of the line, the cursor stays before the count.
          (put-text-property 0 1 'cursor t text)
          (overlay-put overlay 'lsp-heatlens t)
          (overlay-put overlay 'after-string text))))))

(defun lsp-heatlens--ask (method callback)
  "Send METHOD about this buffer, and call CALLBACK unless it is edited meanwhile."
  (when-let ((workspace (lsp-heatlens--workspace)))
    (let ((lines (save-restriction (widen) (line-number-at-pos (point-max)))))
      (with-lsp-workspace workspace
        (lsp-request-async method
                           (list :textDocument (lsp--text-document-identifier)
                                 :range (list :start '(:line 0 :character 0)
                                              :end (list :line lines :character 0)))
                           callback :mode 'tick :error-handler #'ignore)))))

(defun lsp-heatlens--refresh (buffer)
  "Ask for the counts of BUFFER, and draw them."
  (when (buffer-live-p buffer)
    (with-current-buffer buffer
      (lsp-heatlens--ask
       "heatlens/fileHeat"
       (lambda (heat)
         (lsp-heatlens--ask
          "textDocument/inlayHint"
          (lambda (hints)
            (when (bound-and-true-p lsp-heatlens-counts-mode)
              (lsp-heatlens--draw (lsp-heatlens--labels heat hints))))))))))

(defun lsp-heatlens--refresh-soon (&rest _)
  "Refresh this buffer's counts after a pause in typing."
  (when lsp-heatlens--timer
    (cancel-timer lsp-heatlens--timer))
  (setq lsp-heatlens--timer (run-at-time 0.15 nil #'lsp-heatlens--refresh (current-buffer))))

(define-minor-mode lsp-heatlens-counts-mode
  "Show each sampled line's count at its end."
  :group 'lsp-heatlens
  (if (not lsp-heatlens-counts-mode)
      (progn (remove-hook 'after-change-functions #'lsp-heatlens--refresh-soon t)
             (lsp-heatlens--clear))
    (add-hook 'after-change-functions #'lsp-heatlens--refresh-soon nil t)
    (lsp-heatlens--refresh-soon)))

(defun lsp-heatlens--heat-changed (workspace _params)
  "Refresh the counts in the buffers of WORKSPACE."
  (dolist (buffer (seq-filter #'buffer-live-p (lsp--workspace-buffers workspace)))
    (with-current-buffer buffer
      (when lsp-heatlens-counts-mode
        (lsp-heatlens--refresh-soon)))))

(defun lsp-heatlens--stopped (workspace)
  "Remove the counts from the buffers of WORKSPACE, if it is heatlens."
  (when (eq (lsp--workspace-server-id workspace) 'heatlens)
    (dolist (buffer (seq-filter #'buffer-live-p (lsp--workspace-buffers workspace)))
      (with-current-buffer buffer
        (lsp-heatlens-counts-mode -1)))))

(add-hook 'lsp-after-uninitialized-functions #'lsp-heatlens--stopped)

;;;; Gaps in lsp-mode

(define-advice lsp--client-capabilities (:filter-return (capabilities) heatlens)
  "Tell heatlens that it may open documents and ask, which lsp-mode 8 denies."
  (when (and lsp--cur-workspace (eq (lsp--workspace-server-id lsp--cur-workspace) 'heatlens))
    (setq capabilities (copy-tree capabilities))
    (setf (alist-get 'showDocument (alist-get 'window capabilities)) '((support . t))
          (alist-get 'showMessage (alist-get 'window capabilities))
          '((messageActionItem . ((additionalPropertiesSupport . :json-false))))))
  capabilities)

(define-advice lsp--render-on-hover-content (:around (render contents render-all) heatlens)
  "Show the start of each server's hover in the echo area.
lsp-mode shows nothing there when two servers answer with markup."
  (if (and (not render-all) (lsp-heatlens--workspace) (consp contents)
           (seq-every-p #'lsp-markup-content? contents))
      (mapconcat (lambda (content) (funcall render content nil)) contents "\n")
    (funcall render contents render-all)))

;;;; The client

(lsp-register-client
 (make-lsp-client
  :server-id 'heatlens
  :add-on? t
  :new-connection (lsp-stdio-connection (lambda () lsp-heatlens-command))
  :activation-fn (lsp-activate-on "c" "cpp")
  :after-open-fn (lambda () (lsp-heatlens-counts-mode))
  :notification-handlers (lsp-ht ("heatlens/heatChanged" #'lsp-heatlens--heat-changed)
                                 ("heatlens/status" #'ignore))
  :request-handlers (lsp-ht ("window/showDocument" #'lsp-heatlens--show-document))
  :action-handlers (lsp-ht ("heatlens.showContexts" #'lsp-heatlens--run-action)
                           ("heatlens.pinContext" #'lsp-heatlens--run-action)
                           ("heatlens.unpinContext" #'lsp-heatlens--run-action)
                           ("heatlens.showInstructionTable" #'lsp-heatlens--run-action)
                           ("heatlens.showEvictions" #'lsp-heatlens--run-action)
                           ("heatlens.reorderFields" #'lsp-heatlens--run-action)
                           ("heatlens.applyTrial" #'lsp-heatlens--run-action)
                           ("heatlens.showTrials" #'lsp-heatlens--run-action)
                           ("heatlens.showLayout" #'lsp-heatlens--run-action)
                           ("heatlens.measureLoops" #'lsp-heatlens--run-action)
                           ("heatlens.replayAllocation" #'lsp-heatlens--run-action)
                           ("heatlens.tuneAllocation" #'lsp-heatlens--run-action))))

(provide 'lsp-heatlens)
;;; lsp-heatlens.el ends here
