from lusweb.care.conversation.api import Conversation, Picture, Read, UnreadReplies
from lusweb.web.routes import EXAM, api

urlpatterns = [
    api(f"{EXAM}conversation/", Conversation, "conversation"),
    api(f"{EXAM}conversation/read/", Read, "conversation-read"),
    api(f"{EXAM}conversation/<uuid:message_id>/picture/", Picture, "message-picture"),
    api("replies/", UnreadReplies, "replies"),
]
