"""What a folder or a Gmail label is for, going by its name."""

import os
import re
import unicodedata
from collections.abc import Iterable
from functools import cache

# The names that Outlook, Gmail, Apple Mail, Thunderbird and webmail providers give, in lower case.
# Korean ones are spaced, since they are known with and without their spaces.
# After a change, run `python -m tests.recipes.sieve_names` to renew the Dovecot recipe.
_NAMES = {
    "junk": """spam, junk, junk mail, junk email, junk e-mail, junk-e-mail, bulk, bulk mail,
        bulk email, spam mail, spambox, 스팸, 스팸함, 스팸 메일, 스팸 편지함, 스팸 메일함, 정크,
        정크 메일, 정크 메일함, 정크 편지함, 迷惑メール, 迷惑メールフォルダ, 垃圾邮件, 垃圾郵件,
        垃圾箱, 垃圾邮件箱, 垃圾信件匣, spamverdacht, unerwünscht, courrier indésirable,
        courriers indésirables, indésirable, indésirables, éléments indésirables, pourriel,
        pourriels, correo no deseado, no deseado, correo basura, correu brossa, lixo eletrônico,
        lixo eletrónico, lixo electrónico, e-mail de lixo, posta indesiderata, indesiderata,
        ongewenste e-mail, ongewenst, спам, нежелательная почта, нежелательные, небажана пошта,
        нежелана поща, wiadomości-śmieci, niechciane, nevyžádaná pošta, nevyžiadaná pošta,
        levélszemét, e-mail nedorit, neželjena pošta, bezvrijedna e-pošta, neželena e-pošta,
        skräppost, søppelpost, uønsket mail, uønsket post, uønsket e-post, roskaposti, rämpspost,
        gereksiz, gereksiz e-posta, önemsiz e-posta, istenmeyen, ανεπιθύμητα,
        ανεπιθύμητη αλληλογραφία, דואר זבל, البريد العشوائي, بريد إلكتروني غير هام,
        الرسائل غير المرغوب فيها, هرزنامه, อีเมลขยะ, จดหมายขยะ, thư rác, email rác, email sampah""",
    "trash": """trash, bin, deleted, deleted items, deleted messages, deleted mail, recycle bin,
        wastebasket, 휴지통, 지운 편지함, 지운 메일함, 삭제된 항목, 삭제된 메시지, ゴミ箱, ごみ箱,
        削除済み, 削除済みアイテム, 已删除, 已删除邮件, 已删除项目, 废件箱, 废纸篓, 回收站, 垃圾桶,
        刪除的郵件, 已刪除, 已刪除的郵件, papierkorb, gelöscht, gelöschte elemente,
        gelöschte objekte, corbeille, éléments supprimés, messages supprimés, papelera, eliminados,
        elementos eliminados, paperera, elements suprimits, lixeira, lixo, itens excluídos,
        itens eliminados, cestino, posta eliminata, elementi eliminati, prullenbak, prullenmand,
        verwijderde items, корзина, удаленные, удалённые, кошик, видалені, кошче, изтрити, kosz,
        elementy usunięte, koš, odstraněná pošta, kôš, odstránené položky, kuka, törölt elemek,
        coș de gunoi, elemente șterse, smeće, izbrisane stavke, izbrisano, papperskorg,
        papperskorgen, borttaget, borttagna objekt, papirkurv, slettet post, slettede elementer,
        roskakori, poistetut, prügikast, kustutatud, çöp, çöp kutusu, silinmiş öğeler, κάδος,
        κάδος απορριμμάτων, διαγραμμένα, אשפה, פריטים שנמחקו, المهملات, العناصر المحذوفة,
        حذف شده, ถังขยะ, รายการที่ถูกลบ, thùng rác, mục đã xóa, sampah, item terhapus""",
    "sent": """sent, sent mail, sent-mail, sent items, sent messages, outbox, unsent messages,
        보낸 편지함, 보낸 메일함, 보낼 편지함, 보낸 메시지, 送信済み, 送信済みメール,
        送信済みアイテム, 送信済みトレイ, 送信トレイ, 已发送, 已发邮件, 已发送邮件, 发件箱,
        寄件備份, 寄件匣, 已傳送, gesendet, gesendete elemente, gesendete objekte, postausgang,
        envoyé, envoyés, messages envoyés, éléments envoyés, boîte d'envoi, enviado, enviados,
        enviadas, elementos enviados, bandeja de salida, elements enviats, itens enviados,
        caixa de saída, inviati, inviata, posta inviata, posta in uscita, verzonden,
        verzonden items, postvak uit, отправленные, исходящие, надіслані, изпратени, wysłane,
        elementy wysłane, odeslané, odeslaná pošta, odoslané, odoslaná pošta, elküldött,
        elküldött elemek, trimise, elemente trimise, poslano, poslane stavke, skickat,
        skickade objekt, sendt, sendt post, sendte elementer, lähetetyt, saadetud, gönderilenler,
        gönderilmiş öğeler, gönderilmiş postalar, απεσταλμένα, נשלח, פריטים שנשלחו,
        البريد المرسل, العناصر المرسلة, ส่งแล้ว, รายการที่ถูกส่ง, đã gửi, thư đã gửi, mục đã gửi,
        terkirim, item terkirim""",
    "draft": """draft, drafts, templates, 임시 보관함, 임시 저장함, 下書き, 草稿, 草稿箱, 草稿夹,
        草稿匣, entwurf, entwürfe, brouillon, brouillons, borrador, borradores, esborranys,
        rascunho, rascunhos, bozze, concepten, черновики, чернетки, чернови, robocze,
        wersje robocze, kopie robocze, koncepty, rozepsané, piszkozatok, ciorne, schițe, skice,
        osnutki, utkast, kladder, kladd, luonnokset, mustandid, taslaklar, πρόχειρα, טיוטות,
        المسودات, แบบร่าง, ร่างจดหมาย, thư nháp, bản thảo, draf""",
    "archive": """archive, archives, 보관, 보관함, 보관 편지함, 보관 메일함, アーカイブ, 归档, 存档,
        封存, archiv, archivo, archivados, arxiu, arquivo, arquivo morto, archivio, archief, архив,
        архів, archiwum, archív, archívum, arhivă, arhiva, arkiv, arkisto, arhiiv, arşiv,
        αρχειοθήκη, ארכיון, الأرشيف, เก็บถาวร, lưu trữ, arsip""",
    "chat": "chat, chats, 채팅, チャット, 聊天, 即時通訊, чат",
    "received": """inbox, archived, opened, unread, starred, category personal, category updates,
        category promotions, category social, category forums, 받은편지함, 보관처리됨, 受信トレイ,
        收件箱, 收件匣, posteingang, archiviert, geöffnet, ungelesen, boîte de réception, archivé,
        ouvert, non lus, recibidos, archivado, abierto, caixa de entrada, posta in arrivo,
        postvak in, входящие""",
}
# What stores put around a folder's own name: "INBOX.Junk", "Junk-1", "Junk.mbox.gz".
_AFFIXES = r"(?i)^(inbox|\[gmail\]|\[google mail\])\.|(-\d)?(\.(mbox|mbx|sbd|gz|bz2|xz|zst|lz4))*$"
# Folders for suspect mail, for other people's, and those of a groupware server that hold no mail.
_NOT_KEPT = re.compile(
    "spam|junk|phish|quarantin|unsure|스팸|피싱|광고|迷惑|垃圾|спам|^(?:#|(?:shared|public|user"
    "|otherusers|sharedfolders|publicfolders|calendar|contacts|tasks|journal|notes|syncissues"
    "|rssfeeds|conversationhistory|virtual|일정|연락처|작업|메모)$)"
)


def role_of(name: str) -> str | None:
    """Junk, trash, sent, draft, archive, chat or received; None for a name of the user's own."""
    return _roles().get(fold(name))


def role_by_path(names: Iterable[str]) -> str | None:
    """Of a folder that is neither the account's Junk nor its trash, from its name and its parents'.

    It is "archive" if it holds good mail, "sent", or None if it may hold spam or is not of mail.
    """
    folded = [fold(name) for name in names]
    roles = {_roles().get(name) for name in folded}
    if roles & {"junk", "trash", "draft", "chat"} or any(map(_NOT_KEPT.search, folded)):
        return None
    return "sent" if "sent" in roles else "archive"


def names_of(role: str) -> list[str]:
    return [name.strip() for name in _NAMES[role].split(",")]


def role_of_file(name: str) -> str | None:
    """The role of a mailbox or folder, from its name on disk."""
    name = re.sub(_AFFIXES, "", os.fsencode(name).decode(errors="replace"))
    return role_of(decoded(name))


def decoded(name: str) -> str:
    """A name on disk may be in IMAP's modified UTF-7."""
    return re.sub(r"&([A-Za-z0-9+,]+)-", _from_imap_utf7, name)


def _from_imap_utf7(run: re.Match[str]) -> str:
    return f"+{run[1].replace(',', '/')}-".encode().decode("utf-7", "replace")


def fold(name: str) -> str:
    """A name without its case and spacing, and composed, since macOS decomposes file names."""
    # Turkish İ folds to an i with a second dot.
    return "".join(unicodedata.normalize("NFC", name).replace("İ", "i").casefold().split())


@cache
def _roles() -> dict[str, str]:
    return {fold(name): role for role in _NAMES for name in names_of(role)}
