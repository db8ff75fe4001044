; The Windows installer: for the current user, with no administrator rights. windows_setup.py compiles it, and
; defines BUNDLE, ICON, OUTPUT, VERSION and KILOBYTES. The user's data is elsewhere, and nothing here touches it.

; NSIS for Windows makes only 32-bit installers. Debian's also makes 64-bit ones, which are all that 64-bit Wine runs.
!if /FileExists "${NSISDIR}\Stubs\zlib-amd64-unicode"
    Target amd64-unicode
!else
    Target x86-unicode
!endif
SetCompressor zlib
RequestExecutionLevel user
ManifestDPIAware true
AllowSkipFiles off

!include LogicLib.nsh
!include MUI2.nsh

!define NAME "Notes Assistant"
!define WINDOW "notes-assistant.exe"
!define CONSOLE "notes-app.exe"
!define LIBRARIES "_internal"
!define UNINSTALLER "uninstall-notes-assistant.exe"
!define SHORTCUT "$SMPROGRAMS\${NAME}.lnk"
!define CAPTURE_SHORTCUT "$SMPROGRAMS\Add to my notes.lnk"
!define APPS_ENTRY "Software\Microsoft\Windows\CurrentVersion\Uninstall\notes-app"
; Inside the installation, so that moving a copy in or out is a rename on one drive.
!define NEW_COPY "$INSTDIR\notes-app.new"
!define OLD_COPY "$INSTDIR\notes-app.old"

; NSIS itself exits with 1 when cancelled, and with 2 when a file cannot be written.
!define EXIT_RUNNING 3
!define EXIT_FOLDER_TAKEN 4
!define EXIT_FILES_HELD 5

Name "${NAME}"
OutFile "${OUTPUT}"
InstallDir "$LOCALAPPDATA\Programs\${NAME}"
InstallDirRegKey HKCU "${APPS_ENTRY}" InstallLocation
BrandingText "${NAME} ${VERSION}"

VIProductVersion "${VERSION}.0"
VIAddVersionKey ProductName "${NAME}"
VIAddVersionKey ProductVersion "${VERSION}"
VIAddVersionKey FileVersion "${VERSION}"
VIAddVersionKey FileDescription "${NAME} Setup"
VIAddVersionKey LegalCopyright "MIT License"

!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"

!define MUI_PAGE_HEADER_TEXT "Install ${NAME}"
!define MUI_PAGE_HEADER_SUBTEXT "Ask Claude about your notes."
!define MUI_DIRECTORYPAGE_TEXT_TOP "${NAME} will be installed for you alone, and added to your Start menu.$\n$\n\
    If an earlier version is in this folder, it is replaced. Your conversations, memories and settings are kept."
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!define MUI_FINISHPAGE_TITLE "${NAME} is installed"
!define MUI_FINISHPAGE_TEXT "You will find it in the Start menu."
!define MUI_FINISHPAGE_RUN "$INSTDIR\${WINDOW}"
!define MUI_FINISHPAGE_RUN_TEXT "Open ${NAME}"
; The finish page has one more box, which is meant for a read-me. It starts unticked, since Ctrl+Alt is AltGr too.
!define MUI_FINISHPAGE_SHOWREADME
!define MUI_FINISHPAGE_SHOWREADME_TEXT "Let Ctrl+Alt+N add a line to today's note"
!define MUI_FINISHPAGE_SHOWREADME_FUNCTION GiveCaptureAKey
!define MUI_FINISHPAGE_SHOWREADME_NOTCHECKED
!insertmacro MUI_PAGE_FINISH

!define MUI_UNCONFIRMPAGE_TEXT_TOP "This removes the program. Your notes are not touched. Your conversations, \
    memories and settings stay in $LOCALAPPDATA\notes-app."
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

Var IsRunning
Var MoveFailed

!macro Fail status message
    MessageBox MB_OK|MB_ICONSTOP "${message}" /SD IDOK
    SetErrorLevel ${status}
    Abort
!macroend

; Windows lets nobody write to a program while it runs.
!macro NoteIfRunning program
    ${If} ${FileExists} "$INSTDIR\${program}"
        ClearErrors
        FileOpen $0 "$INSTDIR\${program}" a
        ${If} ${Errors}
            StrCpy $IsRunning yes
        ${Else}
            FileClose $0
        ${EndIf}
    ${EndIf}
!macroend

!macro RequireClosed
    ${Do}
        StrCpy $IsRunning no
        !insertmacro NoteIfRunning "${WINDOW}"
        !insertmacro NoteIfRunning "${CONSOLE}"
        ${If} $IsRunning == no
            ${Break}
        ${EndIf}
        ${IfNot} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION "${NAME} is running. Close its window, and \
                quit any assistant that is connected to it, such as Claude Desktop. Then choose Retry.$\n$\n\
                Nothing has been changed." /SD IDCANCEL IDRETRY`
            SetErrorLevel ${EXIT_RUNNING}
            Abort "${NAME} is running. Nothing has been changed."
        ${EndIf}
    ${Loop}
!macroend

; A virus scanner holds new files for a moment, so a rename is tried for some seconds.
!macro MovePart part from to
    ${If} $MoveFailed == no
    ${AndIf} ${FileExists} "${from}\${part}"
        StrCpy $MoveFailed yes
        ${For} $0 1 40
            ClearErrors
            Rename "${from}\${part}" "${to}\${part}"
            ${IfNot} ${Errors}
                StrCpy $MoveFailed no
                ${Break}
            ${EndIf}
            Sleep 250
        ${Next}
    ${EndIf}
!macroend

; These three are the whole bundle; windows_setup.py checks that.
!macro MoveCopy from to
    StrCpy $MoveFailed no
    !insertmacro MovePart "${LIBRARIES}" "${from}" "${to}"
    !insertmacro MovePart "${CONSOLE}" "${from}" "${to}"
    !insertmacro MovePart "${WINDOW}" "${from}" "${to}"
!macroend

; Every program made with PyInstaller has a folder of this name, and another's must not be replaced.
Function RequireOwnFolder
    ${If} ${FileExists} "$INSTDIR\${LIBRARIES}"
    ${AndIfNot} ${FileExists} "$INSTDIR\${CONSOLE}"
    ${AndIfNot} ${FileExists} "$INSTDIR\${UNINSTALLER}"
        !insertmacro Fail ${EXIT_FOLDER_TAKEN} "Another program is in $INSTDIR. Run Setup again with another folder."
    ${EndIf}
FunctionEnd

Function Unpack
    RMDir /r "${NEW_COPY}"
    SetOutPath "${NEW_COPY}"
    File /r "${BUNDLE}\*"
    ; This also leaves the folder, which could not be removed otherwise.
    SetOutPath "$INSTDIR"
FunctionEnd

Function SwapCopies
    RMDir /r "${OLD_COPY}"
    CreateDirectory "${OLD_COPY}"
    !insertmacro MoveCopy "$INSTDIR" "${OLD_COPY}"
    ${If} $MoveFailed == no
        !insertmacro MoveCopy "${NEW_COPY}" "$INSTDIR"
        ${If} $MoveFailed == no
            RMDir /r "${OLD_COPY}"
            RMDir "${NEW_COPY}"
            Return
        ${EndIf}
        !insertmacro MoveCopy "$INSTDIR" "${NEW_COPY}"
    ${EndIf}
    !insertmacro MoveCopy "${OLD_COPY}" "$INSTDIR"
    RMDir "${OLD_COPY}"
    !insertmacro Fail ${EXIT_FILES_HELD} "Another program is using files in $INSTDIR, so ${NAME} ${VERSION} was \
        not installed. Close that program or restart Windows, and run Setup again."
FunctionEnd

Function GiveCaptureAKey
    CreateShortcut "${CAPTURE_SHORTCUT}" "$INSTDIR\${WINDOW}" "open --add" "" "" SW_SHOWNORMAL ALT|CONTROL|N
FunctionEnd

Function Register
    CreateShortcut "${SHORTCUT}" "$INSTDIR\${WINDOW}"
    WriteRegStr HKCU "${APPS_ENTRY}" DisplayName "${NAME}"
    WriteRegStr HKCU "${APPS_ENTRY}" DisplayVersion "${VERSION}"
    WriteRegStr HKCU "${APPS_ENTRY}" DisplayIcon "$INSTDIR\${WINDOW}"
    WriteRegStr HKCU "${APPS_ENTRY}" Publisher "The ${NAME} contributors"
    WriteRegStr HKCU "${APPS_ENTRY}" InstallLocation "$INSTDIR"
    WriteRegStr HKCU "${APPS_ENTRY}" UninstallString '"$INSTDIR\${UNINSTALLER}"'
    WriteRegStr HKCU "${APPS_ENTRY}" QuietUninstallString '"$INSTDIR\${UNINSTALLER}" /S'
    WriteRegDWORD HKCU "${APPS_ENTRY}" EstimatedSize ${KILOBYTES}
    WriteRegDWORD HKCU "${APPS_ENTRY}" NoModify 1
    WriteRegDWORD HKCU "${APPS_ENTRY}" NoRepair 1
FunctionEnd

Section Install
    Call RequireOwnFolder
    !insertmacro RequireClosed
    Call Unpack
    ; It may have been started meanwhile.
    !insertmacro RequireClosed
    ; Before the swap, so that the folder is known as this app's even if the power fails halfway.
    WriteUninstaller "$INSTDIR\${UNINSTALLER}"
    Call SwapCopies
    Call Register
SectionEnd

Function .onInstFailed
    SetOutPath "$TEMP"
    RMDir /r "${NEW_COPY}"
FunctionEnd

Section Uninstall
    !insertmacro RequireClosed
    ; By name, since the user may have chosen a folder that holds other things too.
    RMDir /r "$INSTDIR\${LIBRARIES}"
    RMDir /r "${NEW_COPY}"
    RMDir /r "${OLD_COPY}"
    Delete "$INSTDIR\${WINDOW}"
    Delete "$INSTDIR\${CONSOLE}"
    ${If} ${FileExists} "$INSTDIR\${LIBRARIES}"
    ${OrIf} ${FileExists} "$INSTDIR\${WINDOW}"
    ${OrIf} ${FileExists} "$INSTDIR\${CONSOLE}"
        !insertmacro Fail ${EXIT_FILES_HELD} "Another program is using files in $INSTDIR, so some are left. \
            Close that program or restart Windows, and uninstall again."
    ${EndIf}
    Delete "$INSTDIR\${UNINSTALLER}"
    SetOutPath "$TEMP"
    RMDir "$INSTDIR"

    ; They belong to the latest installation, which may be in another folder.
    ReadRegStr $0 HKCU "${APPS_ENTRY}" InstallLocation
    ${If} $0 == $INSTDIR
        Delete "${SHORTCUT}"
        Delete "${CAPTURE_SHORTCUT}"
        DeleteRegKey HKCU "${APPS_ENTRY}"
    ${EndIf}
SectionEnd
